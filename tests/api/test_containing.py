"""`--containing`: finding a text, and never storing or showing it."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

import dsh_gc
from dsh_gc.sample.builder import frame, line, write
from dsh_gc.scan.decoding.frames import CHUNK
from tests.support import OWN, ask, codes, files, linux_only, listed, next_tick, offered, paste, run

SECRET = 'p@ss"w\\ord/密<码'


def test_containing_finds_the_text_wherever_and_however_it_is_written(home, temp):
    def call(title, arguments):
        home.session(title).append(("tool/call", {"name": "bash", "arguments": arguments}))

    home.session("Said").say(f"It is {SECRET}.")
    call("Argument", json.dumps({"command": SECRET}, ensure_ascii=False))
    call("Argument in ASCII", json.dumps({"command": SECRET}))
    call("Argument with slashes", json.dumps({"command": SECRET}).replace("/", "\\/"))
    call("JSON in an argument", json.dumps({"content": json.dumps({"key": SECRET})}))
    home.session("Subagent").subagent("Child").subagent("Grandchild").say(SECRET)
    spilled = home.session("Spill")
    spilled.spill(b"x" * (256 * 1024 - 5) + SECRET.encode())
    spilled.fork("Fork of the spill")
    home.session("Shell").shell_output(temp / "dsh-subprocess-abc123", SECRET.encode())
    older = home.session("Older log")
    write(older.log.with_name("session.jsonl"), line({"type": "x", "data": SECRET}))
    torn = home.session("Torn")
    torn.say(SECRET)
    write(torn.log, torn.log.read_bytes()[:-2])
    everything = set(listed(home))
    home.session("Near").say(SECRET[:-1] + SECRET[1:])
    assert set(listed(home, "--containing", SECRET)) == everything


@pytest.mark.parametrize("ending", ["", "\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_text_on_stdin_is_taken_as_editors_save_it(home, encoding, ending):
    home.session("Has it").say(f"({SECRET}\nsecond line)")
    home.session("Has not")
    text = f"{SECRET}{ending or chr(10)}second line{ending}".encode(encoding)
    assert listed(home, "--containing", "-", stdin=text) == ["Has it"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("密码".encode("gbk"), "text_not_utf8"),
        ("secret".encode("utf-16-le"), "text_not_utf8"),
        (b"", "selector_empty"),
        (b"x" * 20_000, "text_too_long"),
    ],
    ids=["gbk", "utf-16", "nothing", "long"],
)
def test_stdin_that_cannot_be_the_text_is_never_an_all_clear(home, text, code):
    assert ask(home, "list", "--containing", "-", stdin=text, code=2)["code"] == code


@linux_only
def test_a_terminal_does_not_show_the_text(home):
    import pty
    import select
    import termios

    home.session("Has it" + " and more" * 9).say("hunter2hunter2")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "dsh_gc", "list", "--containing", "-", "--home", home.path]
    with subprocess.Popen(
        command,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
        env=os.environ | {"COLUMNS": "80"},
    ) as process:
        shown = b""
        while b"not shown" not in shown or termios.tcgetattr(theirs)[3] & termios.ECHO:
            shown += os.read(ours, 10_000) if select.select([ours], [], [], 0.01)[0] else b""
            assert process.poll() is None
        os.write(ours, b"hunter2hunter2\n")
    while select.select([ours], [], [], 0.1)[0]:
        shown += os.read(ours, 10_000)
    assert b"Has it" in shown
    lines = [one for one in shown.splitlines()[2:] if b"\x1b" not in one]  # no progress bar
    assert all(len(one) <= 80 or b"dsh-gc redact" in one for one in lines)  # a command stays whole
    assert b"hunter2" not in shown


def test_the_text_is_neither_echoed_nor_stored_even_if_a_title_has_it(home, tmp_path):
    secret = "hunter2-hunter2"
    home.session("Stays")
    goes = [home.session(f"My key is {secret}, keep it"), home.session(f"Cut at {secret[:9]}")]
    goes[1].say(secret)
    outputs = [
        run(home, command, "--containing", secret, *flags).output
        for command in ("list", "purge")
        for flags in ([], ["--json"], ["-v"])
    ]
    outputs.append(
        run(home, "purge", "--containing", secret, "--root", tmp_path / "no", code=3).output
    )
    assert not any("hunter2" in output for output in outputs)
    paste(offered(outputs[3], "--apply"))
    assert listed(home) == ["Stays"]
    own = files(home.path / OWN, own=True)
    assert not any(b"hunter2" in own[name].read_bytes() for name in own if "trash" not in name)
    run(home, "trash", "empty", "--apply")
    assert not any(b"hunter2" in path.read_bytes() for path in files(tmp_path, own=True).values())
    assert "hunter2" not in repr(dsh_gc.Purge(containing=secret))


def test_copies_that_no_purge_would_take_are_named(home):
    binned, purged_before, _ = (home.session(title) for title in ("Bin", "Trash", "Stays"))
    for session in (binned, purged_before):
        session.say(SECRET)
    binned.move(home.path / "session-trash" / binned.id)
    run(home, "purge", purged_before.id, "--apply")
    with zipfile.ZipFile(home.path / "notes.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("note", SECRET * 9)
    answer = ask(home, "list", "--containing", SECRET)
    assert answer["conversations"] == []
    assert sorted(codes(answer["warnings"])) == [
        "text_elsewhere",
        "text_elsewhere",
        "text_in_trash",
    ]


def test_why_is_no_all_clear(home, tmp_path):
    home.session("Has it", home.image("Photo.png")).say("hunter2")
    error = run(home, "why", "hunter2", code=2).stderr
    assert "hunter2" not in error
    assert "Has it" in paste(offered(error, "--containing"), stdin="hunter2").stdout
    resized = run(home, "why", write(tmp_path / "photo.JPG", b"other bytes")).stdout
    assert "may have stored it resized" in resized
    assert "Has it" in resized
    unknown = run(home, "why", write(tmp_path / "other.png", b"other bytes")).stdout
    assert "resized" in unknown
    assert "--containing" in unknown


def test_a_logs_own_keys_times_and_ids_are_not_what_was_said(home):
    plain, from_code = home.session("Plain"), home.session("From code")
    pin = str(plain.time)[:6]
    from_code.append(("tool/ptc-dispatch", {"arguments": {"pin": int(pin)}}))
    assert listed(home, "--containing", pin) == ["From code"]
    for text in ("content", "user/message", plain.events[-1]["data"]["id"][:8]):
        assert listed(home, "--containing", text) == []


def test_a_slip_of_the_hand_purges_nothing(home):
    home.session("A plain title")
    error = ask(home, "purge", "--containing", "-", "--apply", stdin="p\n", code=2)
    assert (error["code"], listed(home)) == ("text_too_short", ["A plain title"])


def test_a_task_in_a_journal_is_searched_and_a_space_from_cmd_is_dropped(home):
    session = home.session("Scheduled")
    home.storage("schedule", 1, {"tasks": {"t": {"sessionId": session.id, "record": SECRET}}})
    run(home, "purge", session.id, "--apply")
    answer = ask(home, "list", "--containing", "-", stdin=f"{SECRET} \r\n")
    assert codes(answer["warnings"]) == ["text_in_trash"]


def test_a_search_leaves_no_title_with_the_text_in_the_index(home, tmp_path):
    home.session("HUNTER2 is the key").say("hunter2")
    home.session("Another title")
    next_tick()
    run(home, "mark")
    assert "hunter2" not in run(home, "list", "--containing", "hunter2").output.lower()
    (index,) = (path.read_bytes() for path in files(tmp_path / "index").values())
    assert (b"HUNTER2" in index, b"Another title" in index) == (False, True)


def test_all_that_a_tool_gave_back_was_said(home):
    meta = {"id": "AKIA0001", "pin": 88442211, "sk-as-a-key": True}
    home.session("Tool").append(("tool/result", {"message": {"content": []}, "meta": meta}))
    for text in ("AKIA0001", "88442211", "sk-as-a-key"):
        assert listed(home, "--containing", text) == ["Tool"]


def test_only_the_torn_part_of_a_log_is_searched_as_bytes(home):
    torn = home.session("Torn", log_name="session.v4.jsonl")
    torn.log.write_bytes(torn.log.read_bytes() + b'{"type":"user/message","data":{"text":"hunter2')
    assert listed(home, "--containing", "hunter2") == ["Torn"]
    assert listed(home, "--containing", "content") == []


def test_a_log_past_a_limit_refuses_a_search_too(home):
    session = home.session("Wide window")
    wide = bytearray(frame(b"{}\n"))
    wide[5] = (28 - 10) << 3  # a window of 256 MiB
    session.log.write_bytes(session.log.read_bytes() + wide)
    run(home, "list", "--containing", "content", code=3)


def test_an_overlong_event_is_searched_and_hides_no_other(home):
    home.session("Long").say("x" * (33 << 20) + "hunter2")
    assert listed(home, "--containing", "hunter2") == ["Long"]
    assert listed(home, "--containing", "createdAt") == []


def test_a_text_is_found_where_an_overlong_line_is_cut(home):
    session = home.session("Long", log_name="session.v4.jsonl")
    with session.log.open("ab") as log:
        log.write(b"x" * ((32 << 20) - 4) + b"createdAt\n")
    assert listed(home, "--containing", "createdAt") == ["Long"]


@pytest.mark.parametrize("before", range(CHUNK - 8, CHUNK + 1))
def test_a_text_is_found_wherever_a_chunk_ends(home, before):
    session = home.session("Long output")
    session.spill(b"." * before + b"hunter22" + b"." * 100)
    found = ask(home, "list", "--containing", "hunter22")["conversations"]
    assert [one["id"] for one in found] == [session.id]
