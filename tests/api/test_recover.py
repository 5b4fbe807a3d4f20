"""`check --recover`: a sound copy, or else the beginning."""

import tarfile
from dataclasses import replace
from pathlib import Path

import pytest

from dsh_gc.sample.builder import line, write
from tests.archives import as_dsh_exports, header_of, log_of, workspaces, zipped
from tests.support import (
    OWN,
    ask,
    codes,
    decoded,
    events,
    files,
    listed,
    offered,
    paste,
    run,
    snapshot,
    state,
    sweep,
)


@pytest.fixture
def long(home):
    """Five turns, each in a frame of its own."""
    session = home.session("Long", home.image("a.png"))
    home.register([session, home.session("Stays")])
    session.ends = []
    for turn in range(5):
        session.use_tool(f"Result {turn} " + home.random.randbytes(200).hex())
        session.ends.append((session.log.stat().st_size, len(session.events)))
    return session


def spoil(session, turn, back=40):
    """Change a byte in the frame of this turn."""
    content, at = bytearray(session.log.read_bytes()), session.ends[turn - 1][0] - back
    content[at] ^= 0x55
    return write(session.log, bytes(content)).read_bytes()


def recover(home, *more, code=0):
    return ask(home, "check", "--recover", "--apply", *more, code=code)


@pytest.mark.parametrize("back", [1, 40, 300])
def test_without_a_copy_a_new_conversation_has_the_turns_before_the_damage(home, long, back):
    damaged, before = spoil(long, 3, back), state(home)
    preview = paste(offered(run(home, "check", code=1).stdout, "--recover")).stdout
    assert "its first 2 turns, and lacks 3 turns" in " ".join(preview.split())
    assert state(home) == before
    (done,) = recover(home)["recovered"]
    new = replace(long, log=log_of(home, done["new_id"]))
    assert events(new)[:-2] == long.events[: long.ends[1][1]]
    assert (long.log.read_bytes(), "Long (2)" in listed(home, code=3)) == (damaged, True)
    assert workspaces(home)["/work/shop"][0] == done["new_id"]
    assert [one["path"] for one in ask(home, "check", "--read-data", code=1)["unopenable"]] == [
        str(long.log)
    ]
    assert codes(recover(home)["skipped"]) == ["already_recovered"]
    run(home, "undo")
    assert (new.log.exists(), long.log.read_bytes()) == (False, damaged)


def test_an_event_that_dsh_rejects_ends_the_beginning_at_the_turn_before(home, long):
    long.append(("agent/inbox/spliced", {"inserted": []}), ("turn/start", {"turn": 6}))
    long.append(("tool/call", {"turn": 6, "step": 1}))
    (done,) = recover(home)["recovered"]
    assert (done["turns"], done["lost_turns"]) == (5, 1)
    assert events(replace(long, log=log_of(home, done["new_id"])))[:-2] == long.events[:-3]


def in_the_trash(home, session, tmp_path):
    content = session.log.read_bytes()
    run(home, "purge", session.id, "--logs-only", "--apply")
    write(session.log, content)
    return []


def in_an_archive_in_the_home(home, session, tmp_path):
    run(home, "export", session.id, "-o", tmp_path / "a.zip")
    write(home.path / "backups/a.zip", (tmp_path / "a.zip").read_bytes())
    return []


def in_dshs_export(home, session, tmp_path):
    return ["--from", zipped(tmp_path / "a.zip", as_dsh_exports(session))]


def in_a_tar(home, session, tmp_path):
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as tar:
        tar.add(home.path / "sessions", "sessions")
    return ["--from", tmp_path / "a.tgz"]


def in_a_folder_from_another_project(home, session, tmp_path):
    header = header_of(session.log) | {"cwd": "D:\\shop"}
    write(tmp_path / "old/any name", b"".join(map(line, [header, *session.events])))
    return ["--from", tmp_path / "old"]


@pytest.mark.parametrize(
    "copy",
    [
        in_the_trash,
        in_an_archive_in_the_home,
        in_dshs_export,
        in_a_tar,
        in_a_folder_from_another_project,
    ],
)
def test_a_sound_copy_takes_its_place_and_the_damaged_one_never_expires(
    home, long, tmp_path, wait, copy
):
    sound, flags = decoded(long.log), copy(home, long, tmp_path)
    damaged = spoil(long, 3)
    (done,) = recover(home, *flags)["recovered"]
    assert (decoded(long.log), done["turns"]) == (sound, 5)
    run(home, "check", "--read-data")
    wait(days=8), sweep(home), run(home, "trash", "empty", "--apply")
    assert (Path(done["set_aside"]).read_bytes(), decoded(long.log)) == (damaged, sound)


@pytest.mark.parametrize("flaw", ["shorter", "other words", "damaged too", "another session"])
def test_a_copy_that_lacks_anything_readable_is_not_taken(home, long, tmp_path, flaw):
    text = decoded(long.log)
    copy = {
        "shorter": b"".join(text.splitlines(keepends=True)[:-7]),
        "other words": text.replace(b"Result 4", b"Result X"),
        "damaged too": text.replace(b'"seq":3,', b'"seq":4,'),
        "another session": text.replace(b'"createdAt":1', b'"createdAt":2'),
    }[flaw]
    damaged = spoil(long, 3)
    (done,) = recover(home, "--from", write(tmp_path / "session.v4.jsonl", copy))["recovered"]
    assert (done["from"], long.log.read_bytes()) == (None, damaged)


def test_the_undo_of_a_recovery_keeps_the_sound_copy_in_the_trash(home, long, tmp_path):
    backup = write(tmp_path / "backup", sound := long.log.read_bytes())
    damaged = spoil(long, 3)
    recover(home, "--from", backup), backup.unlink()
    run(home, "undo")
    assert long.log.read_bytes() == damaged
    assert sound in [one.read_bytes() for one in files(home.path / OWN / "trash").values()]
    assert recover(home)["recovered"][0]["from"]


def test_a_log_without_a_header_has_only_a_copy_for_a_remedy(home, long, tmp_path):
    backup = write(tmp_path / "backup", sound := long.log.read_bytes())
    write(long.log, b"\0" * 20 + sound[20:])
    assert codes(recover(home, code=1)["skipped"]) == ["nothing_to_recover"]
    recover(home, "--from", backup)
    assert long.log.read_bytes() == sound


def test_a_sound_home_has_nothing_to_recover(home, long):
    before = snapshot(home, own=True, skip=["lock"])
    assert "none needs to be recovered" in run(home, "check", "--recover", "--apply").stdout
    assert snapshot(home, own=True, skip=["lock"]) == before


def test_a_log_with_zeros_at_its_end_is_not_its_own_sound_copy(home, long, tmp_path):
    backup = write(tmp_path / "backup", sound := long.log.read_bytes())
    write(long.log, sound + bytes(500))
    assert ask(home, "check", "--recover")["recovered"][0]["from"] is None
    assert recover(home, "--from", backup)["recovered"][0]["may_lack_more"]
    assert long.log.read_bytes() == sound


@pytest.mark.parametrize("turn", [3, 5])
def test_a_copy_is_said_to_be_unproven_only_if_the_end_cannot_be_read(home, long, tmp_path, turn):
    backup = write(tmp_path / "backup", long.log.read_bytes())
    spoil(long, turn)
    said = " ".join(run(home, "check", "--recover", "--from", backup).stdout.split())
    assert ("A sound copy" in said, "may have had later turns" in said) == (True, turn == 5)
