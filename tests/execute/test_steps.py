"""Single steps, taken and reverted in this process, on real files."""

import errno
import os
import stat
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import dsh_gc
from dsh_gc import Watcher
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.base.filesystem import absolute, describe
from dsh_gc.base.paths import parent, plain
from dsh_gc.dsh.config.places import find_places
from dsh_gc.execute.forwards import take
from dsh_gc.execute.site import Site
from dsh_gc.execute.steps import handler_of
from dsh_gc.execute.steps.handler import StuckError
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import Journal, State
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.sources import Source
from dsh_gc.model.runs.steps import (
    AddEntries,
    ConversationPart,
    Create,
    Delete,
    Move,
    RemoveEntries,
    Stage,
    Together,
    Trashing,
)
from dsh_gc.model.runs.trash_steps import Erase, PutBack
from dsh_gc.sample.builder import write
from tests.runs import appended, new_file
from tests.support import NOW, At, codes, holding, on_lease, posix_only, remove, stored, sweep

RUN = "20260101-120000-abcd"


@pytest.fixture
def site(home):
    home.session("Stays")
    places = find_places(absolute(home.path))
    with closing(
        (site := Site(places, STOPPED_DSH, Receipt(Command.PURGE, RUN), Watcher())).reader
    ):
        yield site


def journal_of(site, *steps, **more):
    times = {"time": 0, "keep_until": 0, "ignore_mentions": False}
    folders = sorted({parent(step.trashed) for step in steps if isinstance(step, Trashing)})
    return Journal(
        home=site.places.home,
        run=RUN,
        state=State.OPEN,
        command=Command.PURGE,
        steps=steps,
        folders=folders,
        **times | more,
    )


def in_the_trash(home, path, kind, content=b"ours"):
    trashed = write(home.path / "trash" / RUN / "0", content)
    return Move(absolute(path), kind, 0, trashed=absolute(trashed))


def deleting(path, kind, stage=Stage.COMMIT):
    paths = sorted(path.iterdir()) if kind is Kind.SESSION else [path]
    return Delete(absolute(path), kind, 0, tuple(describe(absolute(p)) for p in paths), stage=stage)


def failures(site):
    return [failure.code for failure in site.receipt.failures]


def failing(error):
    def fail(*_):
        raise error

    return fail


def entry(home, session="one"):
    path = absolute(home.storage("message_feedback", 0, {"sessions": {session: {}}}))
    return StorageEntry(session, path, ("tables", "sessions"), 0, session, {})


# Move


def test_a_copy_that_is_not_needed_goes_and_does_not_count_as_put_back(home, site):
    image = home.image("a.png")
    move = in_the_trash(home, image.path, Kind.IMAGE, image.content)
    take([PutBack(journal_of(site, move), move)], site)
    assert (os.path.exists(move.trashed), site.receipt.restored_files) == (False, 0)


def test_a_session_comes_back_in_place_of_a_folder_that_has_only_a_lock(home, site):
    session = home.session("Back")
    trashed = session.folder.rename(home.path / "trashed")
    write(session.folder / "session.lock", b"")
    move = Move(absolute(session.folder), Kind.SESSION, 0, trashed=absolute(trashed))
    assert handler_of(move, site).revert(journal_of(site))
    assert session.log.exists()


@posix_only
def test_a_folder_that_is_made_again_is_private(home, site):
    move = in_the_trash(home, home.path / "gone/a.txt", Kind.WRITTEN_FILE)
    handler_of(move, site).revert(journal_of(site))
    assert stat.S_IMODE((home.path / "gone").stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("kind", "place", "is_stuck"),
    [(Kind.SPILL, "temp", True), (Kind.SPILL, "home", False), (Kind.IMAGE, "temp", False)],
)
def test_only_the_temp_folder_is_given_up_after_an_error(
    home, site, tmp_path, monkeypatch, kind, place, is_stuck
):
    move = in_the_trash(home, tmp_path / place / "file", kind)
    monkeypatch.setattr(os, "rename", failing(PermissionError()))
    with pytest.raises(OSError) as caught:
        handler_of(move, site).revert(journal_of(site))
    assert isinstance(caught.value, StuckError) == is_stuck


# Delete


@pytest.mark.parametrize(("stage", "said"), [(Stage.CLEAR, []), (Stage.COMMIT, ["file_changed"])])
def test_a_file_that_has_changed_is_not_deleted(home, site, stage, said):
    changed, gone = (write(home.path / name, b"old") for name in ("changed", "gone"))
    steps = [deleting(path, Kind.VARIANT, stage) for path in (changed, gone)]
    write(changed, b"newer"), gone.unlink()
    take(steps, site)
    assert (changed.exists(), failures(site)) == (True, said)


def test_a_session_that_has_changed_or_is_open_is_not_deleted(home, site):
    grown, open_ = home.session("Grown"), home.session("Open")
    steps = [deleting(one.folder, Kind.SESSION) for one in (grown, open_)]
    grown.say("Go on")
    with holding(open_):
        take(steps, site)
    assert (grown.log.exists(), open_.log.exists()) == (True, True)
    assert failures(site) == ["session_changed", "system_error"]


def test_a_session_is_deleted_even_with_no_room_for_its_lock(home, site, monkeypatch):
    session = home.session("Goes")
    monkeypatch.setattr("dsh_gc.dsh.host.leases.lease", failing(OSError(errno.ENOSPC, "Full")))
    take([deleting(session.folder, Kind.SESSION)], site)
    assert not session.folder.exists()


@posix_only
def test_a_session_loses_its_other_files_then_its_logs_then_its_lock(home, site, monkeypatch):
    session, deleted, real = home.session("Goes"), [], os.unlink
    older = [f"session{version}.jsonl.zstd" for version in ("", ".v1", ".v2", ".v3")]
    for name in (*older, "z.txt"):
        write(session.folder / name, b"")
    monkeypatch.setattr(os, "unlink", lambda path: deleted.append(Path(path).name) or real(path))
    take([deleting(session.folder, Kind.SESSION)], site)
    assert deleted == ["z.txt", *older, session.log.name, "session.lock"]


@pytest.mark.parametrize("stays", [False, True])
def test_no_written_file_is_deleted_while_a_conversation_stays(home, site, stays):
    written, image = write(home.path / "a.txt", b"text"), home.image("a.png").path
    site.staying_sessions = {"stays"} if stays else set()
    take([deleting(written, Kind.WRITTEN_FILE), deleting(image, Kind.IMAGE)], site)
    assert (written.exists(), image.exists()) == (stays, False)


def test_what_is_deleted_is_forgotten_unless_it_is_a_mere_cache(home, site):
    cache, image = home.staging(), home.image("a.png").path
    take([deleting(cache, Kind.STAGING, Stage.CLEAR), deleting(image, Kind.IMAGE)], site)
    assert site.receipt.gone == {absolute(image)}


# Create and Append


def test_a_file_that_was_uploaded_again_meanwhile_is_left_as_it_is(home, site, tmp_path):
    image = home.image("a.png")
    take([new_file("image", image.path, write(tmp_path / "copy", image.content))], site)
    assert (failures(site), site.receipt.added) == ([], [absolute(image.path)])


def test_a_name_that_cannot_be_a_link_is_copied_from_its_object(home, site, monkeypatch):
    file = home.file("a.txt")
    step = replace(new_file("link", file.path, file.object), source=Source("gone"))
    remove(file.path)
    monkeypatch.setattr(os, "link", failing(PermissionError()))
    take([replace(step, link_to=absolute(file.object))], site)
    assert file.path.read_bytes() == file.content


def test_a_corrupt_file_that_is_gone_by_now_does_not_stop_its_repair(home, site, tmp_path):
    step = new_file("image", path := home.path / "new", write(tmp_path / "copy", b"sound"))
    take([replace(step, set_aside=absolute(home.path / "aside/1"))], site)
    assert path.read_bytes() == b"sound"


@pytest.mark.parametrize("content", [None, b"sound"])
def test_what_was_set_aside_returns_only_to_an_empty_place(home, site, content):
    path, aside = home.path / "image", write(home.path / "aside", b"corrupt")
    if content:
        write(path, content)
    step = Create(absolute(path), Kind.IMAGE, "", 0o400, set_aside=absolute(aside))
    handler_of(step, site).tidy(journal_of(site))
    assert path.read_bytes() == (content or b"corrupt")


def test_a_log_that_is_one_byte_shorter_is_not_made_longer_by_an_undo(home, site):
    log = home.session("Cut").log
    step = appended(log, b"event")
    write(log, log.read_bytes()[:-1])
    with pytest.raises(StuckError):
        handler_of(step, site).revert(journal_of(site, step))


# Entries


def test_a_storage_that_has_changed_ends_a_run_only_if_that_can_be_rolled_back(home, site):
    step = RemoveEntries((one := entry(home)).storage, [one._replace(value={"was": "other"})])
    take([step], site)
    assert [why.code for _, why in site.to_retry] == ["storage_changed"]
    site.journal = journal_of(site, step)
    with pytest.raises(dsh_gc.Error):
        take([step], site)


def test_entries_are_removed_even_after_ctrl_c(home, site):
    site.stop.set()
    take([RemoveEntries((one := entry(home)).storage, [one])], site)
    assert stored(home, "message_feedback")["tables"]["sessions"] == {}


def test_only_an_error_of_the_system_is_worth_another_try_at_an_entry(home, site, monkeypatch):
    step = RemoveEntries((one := entry(home)).storage, [one])
    take([step], site)
    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        patch.setattr(os, "replace", failing(PermissionError()))
        handler_of(step, site).revert(journal_of(site))
    assert handler_of(step, site).revert(journal_of(site))
    write(Path(one.storage), b"no JSON")
    with pytest.raises(StuckError):
        handler_of(step, site).revert(journal_of(site))


def test_an_import_goes_on_past_an_invalid_storage_but_not_past_an_error(home, site, monkeypatch):
    one = entry(home)._replace(session="new", key="new")
    step = AddEntries(one.storage, frozenset(["new"]), [one])
    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        patch.setattr(os, "replace", failing(PermissionError()))
        take([step], site)
    write(Path(one.storage), b"no JSON")
    take([step], site)
    assert failures(site) == ["entries_not_added"]


# The trash


def test_nothing_is_erased_from_a_run_whose_trash_is_needed(home, site):
    move = in_the_trash(home, home.path / "a", Kind.IMAGE)
    site.stuck_runs.add(RUN)
    take([Erase(journal_of(site, move), frozenset(), [move])], site)
    assert os.path.exists(move.trashed)


def test_an_erasure_names_what_it_could_not_delete_and_forgets_the_rest(home, site, monkeypatch):
    move = in_the_trash(home, home.path / "a", Kind.IMAGE)
    monkeypatch.setattr("dsh_gc.execute.disk.delete_entry", failing(PermissionError()))
    take([Erase(journal_of(site, move), frozenset(), [move])], site)
    assert [failure.path for failure in site.receipt.failures] == [plain(move.trashed)]
    assert site.receipt.gone == {move.path}


# Together


def group_of(session):
    paths = [session.folder, session.subagent("Child").folder]
    part = ConversationPart(session.id, None, frozenset([session.id]), frozenset(["needed"]))
    return Together(part, [deleting(path, Kind.SESSION, Stage.CHANGE) for path in paths])


@pytest.mark.parametrize("has_begun", [False, True])
def test_ctrl_c_stops_before_a_deletion_but_not_inside_one(home, site, monkeypatch, has_begun):
    group = group_of(home.session("Goes"))
    on_lease(monkeypatch, site.stop.set) if has_begun else site.stop.set()
    take([group], site)
    assert [os.path.exists(step.path) for step in group.steps] == [not has_begun] * 2
    assert site.staying_paths == (set() if has_begun else {"needed"})


def test_a_deletion_that_fails_does_not_claim_that_the_conversation_stays_whole(home, site):
    group = group_of(session := home.session("Grows"))
    session.say("Go on")
    take([group], site)
    assert failures(site) == ["session_changed"]


@pytest.mark.parametrize(
    ("number", "keep", "code"),
    [
        (errno.ENOSPC, "7d", "no_room_for_journal"),
        (errno.EACCES, "7d", "journal_not_written"),
        (errno.EACCES, "0", "journal_not_written"),
    ],
)
def test_only_a_full_disk_is_a_reason_to_do_without_a_journal(
    home, monkeypatch, number, keep, code
):
    def fail(journal):
        raise OSError(number, os.strerror(number))

    home.session("Stays")
    image = home.image("a.png")
    monkeypatch.setattr("dsh_gc.execute.journals.write_journal", fail)
    assert codes(sweep(home, "--keep", keep, code=5)["failures"]) == [code]
    assert image.path.exists()


def test_a_file_that_is_gone_by_now_is_no_failure(home):
    home.session("Stays")
    image = home.image("a.png")
    receipt = dsh_gc.apply(home.path, NOW, watcher=At("journalled", lambda: remove(image.path)))
    assert (receipt.failures, receipt.keep_until) == ([], None)


def test_a_step_that_has_to_stay_does_not_end_the_others(home, site):
    stays, goes = (describe(absolute(home.staging())) for _ in range(2))
    site.staying_paths.add(stays.path)
    take([Delete(file.path, Kind.STAGING, 1, (file,)) for file in (stays, goes)], site)
    assert (os.path.exists(stays.path), os.path.exists(goes.path)) == (True, False)
