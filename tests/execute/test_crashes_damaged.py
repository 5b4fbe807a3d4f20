"""Deletions for good in a home that is not sound, stopped at every change to the disk."""

from contextlib import suppress
from datetime import timedelta
from types import SimpleNamespace

import pytest

import dsh_gc
from dsh_gc.api import checking, collecting
from dsh_gc.sample.builder import HomeBuilder, frame
from tests.faults import FAULTS, at_every_step
from tests.support import NOW, corrupt, decoded, trashed

pytestmark = [pytest.mark.portable, pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)]


def purge(home, session, **options):
    return dsh_gc.apply(home.path, dsh_gc.Options(**options), purge=dsh_gc.Purge(ids=[session.id]))


def empty(scene):
    return collecting.empty_trash(scene.home.path)


@pytest.mark.parametrize("hit", ["empty", "repair"])
def test_the_only_sound_copy_outlives_any_fault(tmp_path, brisk, fault, hit):
    def prepare(path):
        home = HomeBuilder(path)
        session = home.session("Needs it")
        for name in ("needed.png", "garbage.png"):
            home.image(name)
        dsh_gc.apply(path, NOW)
        session.say("Again", image := home.image("needed.png"))
        corrupt(image.path)
        return SimpleNamespace(home=home, image=image)

    def repair(scene):
        return checking.repair(scene.home.path, read_data=True)

    for scene in at_every_step(tmp_path, fault, prepare, empty if hit == "empty" else repair):
        empty(scene)
        assert repair(scene).is_sound
        assert scene.image.path.read_bytes() == scene.image.content
        assert empty(scene).is_complete
        assert trashed(scene.home) == []


def test_a_purge_beside_a_damaged_log_takes_nothing_that_it_hides(tmp_path, brisk, fault):
    def prepare(path):
        home = HomeBuilder(path)
        image = home.image("shared.png")
        broken, doomed = home.session("Broken", image), home.session("Doomed", image)
        header = decoded(broken.log).splitlines(keepends=True)[0]
        broken.log.write_bytes(frame(header) + b"junk" * 9)
        return SimpleNamespace(home=home, image=image, doomed=doomed)

    def job(scene):
        return purge(scene.home, scene.doomed, keep=timedelta(0))

    for scene in at_every_step(tmp_path, fault, prepare, job):
        assert empty(scene).is_complete
        assert not scene.doomed.log.exists() or job(scene).is_complete
        assert (scene.doomed.log.exists(), trashed(scene.home)) == (False, [])
        assert scene.image.path.read_bytes() == scene.image.content


def test_a_file_that_waits_for_the_trash_goes_no_sooner_than_its_holders(tmp_path, brisk, fault):
    def prepare(path):
        home = HomeBuilder(path)
        image = home.image("shared.png")
        home.session("Stays")
        sessions = [home.session(title, image) for title in ("First", "Second")]
        runs = [purge(home, session).run for session in sessions]
        return SimpleNamespace(home=home, image=image, runs=runs, sessions=sessions)

    for scene in at_every_step(tmp_path, fault, prepare, empty):
        for name in scene.runs:
            with suppress(dsh_gc.Error):  # its deletion may have begun
                dsh_gc.undo(scene.home.path, name)
        if any(session.log.exists() for session in scene.sessions):
            assert scene.image.path.read_bytes() == scene.image.content
