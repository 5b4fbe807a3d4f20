"""The jobs that rewrite logs, hit at every change to the disk."""

from datetime import timedelta
from types import SimpleNamespace

import pytest

import dsh_gc
from dsh_gc.api import importing, moving, recovering, redacting, shrinking, undoing
from dsh_gc.model.settings import Arriving, Redact, Selectors, Shrink
from dsh_gc.sample.builder import HomeBuilder, write
from tests.archives import follow, header_of, log_of, named_files, workspaces
from tests.faults import FAULTS, at_every_step
from tests.pictures import screenshot
from tests.secrets import KEY, holders, retitle, task
from tests.support import OWN, ask, decoded, events, files, run, snapshot
from tests.tidying import heavy, rules, solid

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


def test_a_shrink_leaves_no_log_without_its_files_and_is_undone(tmp_path, make_fault):
    content = screenshot(1, (800, 300))

    def prepare(path):
        home = HomeBuilder(path)
        head = home.session("Kept", image := home.image("a.png", content), home.file("a.txt"))
        head.spill(), head.subagent("Child", image), home.variant(image)
        return SimpleNamespace(home=home, before=contents(home))

    def shrink(scene):
        return shrinking.apply(scene.home.path, Shrink(keep_turns=0, drop_files=True))

    for scene in at_every_step(tmp_path, make_fault, prepare, shrink):
        assert_dsh_can_list(scene.home)
        assert dsh_gc.mark(scene.home.path).missing == []
        assert dsh_gc.undo(scene.home.path).is_complete
        dsh_gc.apply(scene.home.path, dsh_gc.Options(grace=timedelta(0), keep=timedelta(0)))
        assert (contents(scene.home), files(scene.home.path / OWN / "trash")) == (scene.before, {})


def test_a_redaction_goes_forward_and_is_finished_by_repeating_it(tmp_path, make_fault):
    wanted = Redact(containing=KEY[12:24])

    def prepare(path):
        home = HomeBuilder(path)
        head = retitle(
            home.session(KEY, home.file("a.txt", KEY.encode())), f"{'long ' * 6}{KEY[:11]}"
        )
        head.spill(KEY[:-20].encode() + b" " * 999)
        home.storage("schedule", 1, {"tasks": {"t": task(head, KEY)}})
        deleted = home.session(KEY, home.file("b.txt", f"B={KEY}".encode()))
        run(home, "purge", deleted.id, "--apply")
        shrunk = ask(home, "shrink", head.id, "--keep-turns", 0, "--apply")["run"]
        write(head.folder / "session.v4.jsonl - Copy.zstd", head.log.read_bytes())
        head.say("Since")
        return SimpleNamespace(
            home=home, head=head, deleted=deleted, shrunk=shrunk, plan=plan(home)
        )

    def plan(home):
        return redacting.plan(dsh_gc.mark(home.path), wanted).plan.id

    def redact(scene):
        return redacting.apply(scene.home.path, wanted, plan_id=scene.plan)

    for scene in at_every_step(tmp_path, make_fault, prepare, redact):
        home = scene.home
        assert_dsh_can_list(home)
        assert dsh_gc.mark(home.path).missing == []
        was_killed = any(home.path.glob(f"{OWN}/journals/*.[oe]*.json"))
        had = set(holders(KEY, home.path))
        warnings = undoing.recover(home.path).warnings
        assert not was_killed or [one.code for one in warnings] == ["redaction_interrupted"]
        assert not any(home.path.rglob(".dsh-gc-*.tmp")) and dsh_gc.mark(home.path).missing == []
        if not isinstance(make_fault(0).error, OSError):  # no old copy has come back
            assert set(holders(KEY, home.path)) <= had
        scene.plan = plan(home)
        assert redact(scene)[0].remnants == []
        assert dsh_gc.undo(home.path, sessions=[scene.deleted.id]).is_complete
        assert dsh_gc.undo(home.path, scene.shrunk).is_complete
        assert [one.read_bytes().strip() for one in named_files(scene.head.log)] == [b"[redacted]"]
        assert holders(KEY[:11], home.path) == [] and dsh_gc.mark(home.path).missing == []
        assert [len(events(one)) for one in (scene.head, scene.deleted)] == [
            len(scene.head.events),
            2,
        ]


def to_tidy(path):
    home = HomeBuilder(path)
    old, idle = solid(home, "Old", 200, 100), heavy(home, "Idle", 40, 20_000)
    home.register([old, idle], archived=[old])
    home.image("orphan.png")
    rules(home, "sweep = true; shrink-after = '30d'; older-than = '180d'", "grace = '0'")
    return SimpleNamespace(home=home, old=old, before=contents(home))


def test_a_tidy_is_undone_however_far_it_got(tmp_path, make_fault):
    for scene in at_every_step(
        tmp_path, make_fault, to_tidy, lambda scene: dsh_gc.tidy(scene.home.path, apply=True)
    ):
        assert_dsh_can_list(scene.home)
        assert scene.old.output.exists() or not scene.old.log.exists()
        assert dsh_gc.undo(scene.home.path).is_complete
        assert (contents(scene.home), files(scene.home.path / OWN / "trash")) == (scene.before, {})


def test_so_is_its_undo_and_no_later_tidy_takes_what_that_brought_back(tmp_path, make_fault):
    def prepare(path):
        dsh_gc.tidy((scene := to_tidy(path)).home.path, apply=True)
        return scene

    for scene in at_every_step(tmp_path, make_fault, prepare, lambda s: dsh_gc.undo(s.home.path)):
        assert dsh_gc.undo(scene.home.path).is_complete
        assert contents(scene.home) == scene.before
        if not isinstance(make_fault(0).error, OSError):
            assert dsh_gc.tidy(scene.home.path)["conversations"] == []
