"""The walk that reverts a run, where no kill at a change to the disk would show a fault."""

import pytest

import dsh_gc
from dsh_gc.sample.builder import write
from tests.faults import Killed, deny_renaming_to
from tests.scripted import Scripted
from tests.support import OWN, At, ask, codes, listed, posix_only, remove, run, sweep, trashed


@pytest.fixture
def two(home):
    home.session("Stays")
    return [home.session(title, home.image(f"{title}.png")) for title in ("One", "Other")]


def die():
    raise Killed


@pytest.mark.parametrize(("sessions", "back"), [(0, 2), (1, 1)])
def test_a_killed_undo_of_one_is_finished_before_the_next_undo(home, two, sessions, back):
    name = ask(home, "purge", two[0].id, two[1].id, "--apply")["run"]
    with pytest.raises(Killed):
        dsh_gc.undo(home.path, sessions=[two[0].id], watcher=At("files back", die))
    dsh_gc.undo(home.path, name, sessions=[two[0].id][:sessions])
    assert sum(one.log.exists() for one in two) == back


def test_a_killed_undo_of_the_last_one_leaves_nothing_for_the_next(home, two):
    run(home, "purge", two[0].id, "--apply")
    with pytest.raises(Killed):
        dsh_gc.undo(home.path, sessions=[two[0].id], watcher=At("files back", die))
    run(home, "undo")
    assert (two[0].log.exists(), trashed(home)) == (True, [])


def test_a_session_waits_for_a_file_that_is_stuck_in_another_run(home, monkeypatch):
    home.session("Stays")
    session = home.session("Waits", image := home.image("a.png"))
    aside = session.folder.rename(home.path.with_name("aside"))
    sweep(home)
    aside.rename(session.folder)
    with monkeypatch.context() as patch:
        deny_renaming_to(patch, image.digest)
        run(home, "purge", session.id, "--apply", code=5)
        failures = ask(home, "undo", "--session", session.id, code=5)["failures"]
    assert codes(failures) == ["stuck_in_trash", "waits_for_attachments"]
    assert (failures[1]["path"].endswith("0"), session.log.exists()) == (True, False)


def test_one_conversation_that_lacks_a_file_in_the_trash_fails_its_undo(home, two):
    run(home, "purge", two[0].id, "--apply")
    remove(next(path for path in home.path.glob(f"{OWN}/trash/*/*") if b"PNG" in _start(path)))
    assert codes(ask(home, "undo", "--session", two[0].id, code=5)["failures"]) == [
        "lost_from_trash"
    ]


def _start(path):
    return path.read_bytes()[:4] if path.is_file() else b""


def test_a_sweep_is_undone_without_writing_a_file(home, two, monkeypatch):
    orphan = home.image("orphan.png")
    sweep(home)
    monkeypatch.setattr("dsh_gc.execute.disk.write_atomically", pytest.fail)
    assert dsh_gc.undo(home.path).is_complete
    assert orphan.path.exists()


def test_dsh_hears_of_a_log_that_is_cut_back(home):
    session, dsh = home.session("Broken", lost := home.image("lost.png")), Scripted(home)
    remove(lost.path)
    name = dsh.apply("revive")["run"]
    dsh.calls.clear()
    dsh.job("undo", run=name, apply=True)
    assert [call["ids"] for call in dsh.calls if call["call"] == "announce"] == [[session.id]]


def test_a_run_stays_open_until_dsh_has_heard_that_it_is_back(home, two):
    dsh = Scripted(home)
    name, answer = dsh.apply("purge", ids=[two[0].id])["run"], dsh._answer

    def deaf(call, **more):
        if call == "announce":
            raise RuntimeError("not now")
        return answer(call, **more)

    dsh._answer = deaf
    assert codes(dsh.job("undo", run=name, apply=True)["failures"]) == ["dsh_failed"]
    assert [one["state"] for one in ask(home, "trash", "list")["runs"]] == ["open"]
    assert "One" in listed(home)


def test_an_undo_whose_entries_wait_is_unfinished(home, registered):
    name = ask(home, "purge", registered.id, "--apply")["run"]
    (home.path / "storages/schedule.json").write_bytes(b"no JSON")
    answer = ask(home, "undo", code=5)
    assert (answer["unfinished_runs"], answer["storage_entries"]["restored"]) == ([name], 5)


def test_what_closing_a_session_writes_goes_with_it(home, two):
    dsh = Scripted(home)
    request, answer = dsh.approved("purge", ids=[one.id for one in two]), dsh._answer

    def closing(call, **more):
        if call == "close":
            two[0].say("Its last event"), two[1].say("From another process")
            return {"wereOpen": [two[0].id]}
        return answer(call, **more)

    dsh._answer = closing
    assert dsh.job("purge", **request)["deleted"] == [two[0].id]


def test_sessions_wait_for_a_file_that_may_yet_come_back(home, monkeypatch):
    home.session("Stays")
    session = home.session("Waits", image := home.image("a.png"))
    name = ask(home, "purge", session.id, "--apply")["run"]
    with monkeypatch.context() as patch:
        deny_renaming_to(patch, image.digest)
        assert ask(home, "undo", code=5)["unfinished_runs"] == [name]
    assert [one["state"] for one in ask(home, "trash", "list")["runs"]] == ["open"]
    assert not session.log.exists()


def test_an_undo_is_unfinished_while_a_file_has_another_in_its_place(home, two):
    spill = two[0].spill()
    name = ask(home, "purge", two[0].id, "--apply")["run"]
    write(spill, b"another")
    assert ask(home, "undo", code=5)["unfinished_runs"] == [name]


@posix_only
def test_a_session_with_a_link_to_a_file_is_purged(home, two, tmp_path):
    two[0].log.symlink_to(two[0].log.rename(tmp_path / "elsewhere"))
    assert ask(home, "purge", two[0].id, "--apply")["purged_sessions"] == [two[0].id]
