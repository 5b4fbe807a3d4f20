"""Repairs, creations and appends, stopped or failed at every change that they make to the disk."""

from types import SimpleNamespace

import pytest

import dsh_gc
from dsh_gc.api import checking
from dsh_gc.sample.builder import HomeBuilder, frame, write
from tests.faults import FAULTS, at_every_step
from tests.runs import appended, apply_additions, new_file
from tests.support import OWN, files, remove, snapshot

pytestmark = pytest.mark.parametrize(
    "make_fault",
    [
        pytest.param(fault, id=name, marks=() if name == "killed after" else pytest.mark.portable)
        for name, fault in FAULTS.items()
    ],
)
EDIT = b"somebody's edit"
EVENT = frame(b'{"type":"image/offload"}\n')


def contents(home):
    return {name: content for name, (content, *_) in snapshot(home, skip=["session.lock"]).items()}


def damaged(path):
    """A lost file with its link, and a corrupt image."""
    home = HomeBuilder(path)
    image, file = home.image("a.png"), home.file("a.txt")
    home.session("Broken", image, file)
    for upload in (image, file):
        write(path / "backup" / upload.digest, upload.content)
    whole = contents(path)
    for lost in (image.path, file.path, file.object):
        remove(lost)
    write(image.path, EDIT)
    return SimpleNamespace(home=path, whole=whole)


def repair(scene):
    return checking.repair(scene.home, read_data=True, sources=[str(scene.home / "backup")])


@pytest.mark.portable
def test_a_repair_loses_no_byte_and_the_next_one_finishes_it(tmp_path, brisk, make_fault):
    for scene in at_every_step(tmp_path, make_fault, damaged, repair):
        now = contents(scene.home)
        assert EDIT in now.values()
        assert all(now[name] in (EDIT, scene.whole[name]) for name in now.keys() & scene.whole)
        assert repair(scene).damage == []
        now = contents(scene.home)
        assert [now.pop(name) for name in now.keys() - scene.whole] == [EDIT]
        assert now == scene.whole
        assert list(scene.home.glob(f"{OWN}/journals/*.open.json")) == []


def arriving(path):
    """A log and its image to create, and an event to append to another log."""
    home, other = HomeBuilder(path), HomeBuilder(path / "backup", seed=1)
    session, image = home.session("Stays"), other.image("a.png")
    sources = {"image": image.path, "session": other.session("Arrives", image).log}
    new = {kind: path / source.relative_to(other.path) for kind, source in sources.items()}
    additions = {
        "new_files": [new_file(kind, new[kind], sources[kind]) for kind in new],
        "appends": [appended(session.log, EVENT)],
    }
    return SimpleNamespace(home=path, before=contents(path), additions=additions, **new)


def add(scene):
    apply_additions(scene.home, **scene.additions)


def arrived(path):
    add(scene := arriving(path))
    return scene


def undo(scene):
    return dsh_gc.undo(scene.home)


@pytest.mark.parametrize(
    ("prepare", "hit"), [pytest.param(arriving, add, marks=pytest.mark.portable), (arrived, undo)]
)
def test_no_log_is_without_its_image_and_an_undo_ends_right(
    tmp_path, brisk, make_fault, prepare, hit
):
    for scene in at_every_step(tmp_path, make_fault, prepare, hit):
        assert scene.image.exists() or not scene.session.exists()
        is_unfinished = any(scene.home.glob(f"{OWN}/journals/*.open.json"))
        assert undo(scene).is_complete
        assert not (hit is add and is_unfinished and scene.session.exists())
        now = contents(scene.home)
        image, log = (
            now.pop(path.relative_to(scene.home).as_posix(), None)
            for path in (scene.image, scene.session)
        )
        assert (image and log) or (hit is add and not log)  # a finished run's files stay
        assert now == scene.before
        assert [name for name in files(scene.home / OWN) if name.endswith("open.json")] == []
