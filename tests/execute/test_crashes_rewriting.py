"""Moves, mapped imports and recoveries, hit at every change to the disk."""

from types import SimpleNamespace

import pytest

import dsh_gc
from dsh_gc.api import importing, moving, recovering
from dsh_gc.model.settings import Arriving, Selectors
from dsh_gc.sample.builder import HomeBuilder, write
from tests.archives import follow, header_of, log_of, named_files, workspaces
from tests.faults import FAULTS, at_every_step
from tests.support import OWN, decoded, events, files, run, snapshot

pytestmark = [
    pytest.mark.usefixtures("brisk"),
    pytest.mark.parametrize(
        "make_fault",
        [
            pytest.param(
                fault, id=name, marks=() if name == "killed after" else pytest.mark.portable
            )
            for name, fault in FAULTS.items()
        ],
    ),
]


def contents(home, *skip):
    found = snapshot(home, skip=["session.lock", *skip])
    return {name: content for name, (content, *_) in found.items()}


def assert_dsh_can_list(home):
    """No id is in two folders, and each log is whole and in the folder that its header gives."""
    logs = list(home.path.glob("sessions/*/*/session.v4.jsonl.zstd"))
    assert len({log.parent.name for log in logs}) == len(logs)
    for log in logs:
        assert decoded(log).endswith(b"}\n")
        assert header_of(log)["cwd"].endswith("new") == log.parent.parent.name.endswith("new--")
    assert list(home.path.glob("sessions/*new--/*/session.v3*")) == []


def build(path):
    home = HomeBuilder(path)
    head = home.session("Moves")
    write(head.folder / "session.v3.jsonl.zstd", head.log.read_bytes())
    write(head.folder / "notes.md", b"notes")
    home.register([head, home.session("Stays")], pinned=[head])
    return SimpleNamespace(
        home=home, head=head, child=head.subagent("Child"), before=contents(home)
    )


@pytest.fixture
def new(tmp_path):
    (tmp_path / "new").mkdir()
    return str(tmp_path / "new")


def move(scene, new):
    return moving.apply(scene.home.path, Selectors(ids=[scene.head.id]), new)[1]


def test_a_move_is_undone_however_far_it_got(tmp_path, new, make_fault):
    for scene in at_every_step(tmp_path, make_fault, build, lambda scene: move(scene, new)):
        assert_dsh_can_list(scene.home)
        if len(list(scene.home.path.glob("sessions/*/*/session.v4*"))) < 3:
            assert "was interrupted" in run(scene.home, "list").stdout
        assert dsh_gc.undo(scene.home.path).is_complete
        assert (contents(scene.home), files(scene.home.path / OWN / "trash")) == (scene.before, {})


def test_the_undo_of_a_move_keeps_later_turns_however_far_it_got(tmp_path, new, make_fault):
    def prepare(path):
        move(scene := build(path), new)
        scene.there = follow(scene.head, scene.home)
        scene.there.use_tool("Since")
        return scene

    for scene in at_every_step(tmp_path, make_fault, prepare, lambda s: dsh_gc.undo(s.home.path)):
        assert_dsh_can_list(scene.home)
        assert dsh_gc.undo(scene.home.path).is_complete
        assert events(scene.head) == scene.there.events
        now, log = contents(scene.home), scene.head.log.relative_to(scene.home.path).as_posix()
        assert now[log].startswith(scene.before[log])
        record = scene.head.record.relative_to(scene.home.path).as_posix()
        assert b"Moves" in now[record]
        assert now | {log: b"", record: b""} == scene.before | {log: b"", record: b""}


def test_a_mapped_import_is_finished_by_the_next(home, tmp_path, new, make_fault):
    """It brings one conversation, and a longer copy of another."""
    arrives = home.session("Arrives", id="arrives", cwd="D:\\shop")
    arrives.spill(b"output")
    grown = home.session("Grown", id="grown")
    short = grown.log.read_bytes()
    grown.say("Elsewhere")
    run(home, "export", "--all", "-o", archive := tmp_path / "a.zip")
    wanted = Arriving(maps=[("D:\\shop", new)])

    def prepare(path):
        (target := HomeBuilder(path)).register([])
        write(path / grown.log.relative_to(home.path), short)
        return target

    def bring(target):
        return importing.apply(target.path, archive, wanted)[1]

    for target in at_every_step(tmp_path, make_fault, prepare, bring):
        assert_dsh_can_list(target)
        assert log_of(target, "grown").read_bytes() in (short, grown.log.read_bytes())
        assert bring(target).is_complete
        assert events(follow(grown, target)) == grown.events
        assert [path.read_bytes() for path in named_files(log_of(target, "arrives"))] == [b"output"]
        assert workspaces(target) == {new: ["arrives"]}


def test_a_recovery_never_loses_the_damaged_log(tmp_path, make_fault):
    def prepare(path):
        session = HomeBuilder(path / "home").session("Damaged")
        write(path / "backup", sound := session.log.read_bytes())
        return SimpleNamespace(path=path, log=write(session.log, sound + b"junk" * 4), sound=sound)

    def recover(scene):
        return recovering.apply(scene.path / "home", sources=[str(scene.path / "backup")])[1]

    for scene in at_every_step(tmp_path, make_fault, prepare, recover):
        assert scene.log.read_bytes().removesuffix(b"junk" * 4) == scene.sound
        assert recover(scene).is_complete
        aside = files(scene.log.parent / ".dsh-gc-damaged").values()
        assert [one.read_bytes() for one in (scene.log, *aside)] == [
            scene.sound,
            scene.sound + b"junk" * 4,
        ]
