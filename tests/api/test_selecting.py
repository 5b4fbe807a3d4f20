"""The selectors that `list`, `purge` and `export` share."""

import json
import os
import subprocess
import sys
import zipfile
from datetime import date, datetime, timedelta

import pytest

import dsh_gc
from dsh_gc.sample.builder import frame, line, write
from tests.support import (
    OWN,
    ask,
    codes,
    decoded,
    files,
    linux_only,
    listed,
    next_tick,
    offered,
    paste,
    posix_only,
    run,
    selected,
    spawn,
)


@pytest.fixture
def four(home):
    sessions = [
        home.session("Fix the Login page", cwd="/work/Shop", days_ago=1),
        home.session("整理 报告", home.image("a.png", padding=9000), cwd="/work/shop", days_ago=10),
        home.session("Login audit", cwd="D:\\code\\shop", days_ago=20),
        home.session("Elsewhere", cwd="/work/shop/docs", days_ago=30),
    ]
    home.register(sessions, archived=sessions[2:3], pinned=sessions[3:])
    home.storage("schedule", 1, {"tasks": {"t": {"sessionId": sessions[0].id}}})
    return sessions


def ago(days):
    return (date.today() - timedelta(days)).isoformat()


def test_list_shows_each_conversation_once_with_its_marks_and_subagents(home, four):
    child = four[1].subagent("Helper", days_ago=10)
    rows = ask(home, "list")["conversations"]
    assert [(one["id"], one["archived"], one["pinned"], one["scheduled"]) for one in rows] == [
        (four[0].id, False, False, True),
        (four[1].id, False, False, False),
        (four[2].id, True, False, False),
        (four[3].id, False, True, False),
    ]
    assert rows[1]["subagents"] == [child.id]
    own = [
        four[1].log,
        four[1].record,
        child.log,
        child.record,
        home.image("a.png", padding=9000).path,
    ]
    assert rows[1]["frees"] == sum(path.stat().st_size for path in own)
    assert child.id[:8] not in run(home, "list").stdout
    assert child.id[:8] in run(home, "list", "--verbose").stdout


@pytest.mark.parametrize(
    ("order", "expected"), [("size", [1]), ("title", [3, 0, 2, 1]), ("project", [0, 1, 3, 2])]
)
def test_list_sorts(home, four, order, expected):
    ids = [one["id"] for one in ask(home, "list", "--sort", order)["conversations"]]
    assert ids[: len(expected)] == [four[n].id for n in expected]


@pytest.mark.parametrize(
    ("selectors", "expected"),
    [
        (["--project", "SHOP"], [0, 1, 2]),
        (["--project", "/work/shop/"], [0, 1]),
        (["--project", "d:/code/shop"], [2]),
        (["--project", "sho"], []),
        (["--title", "LOGIN"], [0, 2]),
        (["--title", "整理  报"], [1]),
        (["--title", "login", "--archived"], [2]),
        (["--before", ago(15)], [2, 3]),
        (["--after", ago(15).replace("-", "/")], [0, 1]),
        (["--after", ago(25), "--before", ago(5)], [1, 2]),
    ],
)
def test_the_three_commands_select_alike(home, four, tmp_path, selectors, expected):
    ids = {four[n].id for n in expected}
    answers = [
        ask(home, *one, *selectors) for one in (["list"], ["export", "-o", tmp_path / "x.zip"])
    ]
    assert [{one["id"] for one in answer["conversations"]} for answer in answers] == [ids, ids]
    preview, protected = ask(home, "purge", *selectors), {four[0].id, four[3].id}
    assert {one["id"] for one in preview["conversations"]} == ids - protected
    assert {one["id"] for one in preview["skipped"]} == ids & protected


@posix_only
def test_a_day_starts_at_local_midnight(home):
    session = home.session("Early")
    session.time = int(datetime.fromisoformat("2026-03-01T00:30+08:00").timestamp() * 1000)
    session.say("Half past midnight in Beijing")
    found = {}
    for zone in ("CST-8", "UTC0"):
        arguments = ("list", "--before", "2026年3月1日", "--json", "--home", home.path)
        answer = spawn(*arguments, env=os.environ | {"TZ": zone}).stdout
        found[zone] = len(json.loads(answer)["conversations"])
    assert found == {"CST-8": 0, "UTC0": 1}


@pytest.mark.parametrize(
    "text", ["03/04/2026", "3.4.26", "2026-13-01", "2026-03", "0001-01-01", ""]
)
def test_a_date_that_is_not_clear_gets_the_accepted_form(home, text):
    assert "write 2026-03-31" in run(home, "list", "--before", text, code=2).stderr


@pytest.mark.parametrize("option", ["--project", "--title", "--containing"])
def test_an_empty_text_selects_nothing(home, four, option):
    assert ask(home, "purge", option, " ", "--apply", code=2)["code"] == "selector_empty"


def test_a_relative_project_is_offered_in_full(home, tmp_path, monkeypatch):
    session = home.session("Here", cwd=str(tmp_path / "user"))
    monkeypatch.chdir(tmp_path / "user")
    command = offered(run(home, "purge", "--project", ".", "--after", ago(2)).stdout, "--apply")
    monkeypatch.chdir(tmp_path)
    paste(command)
    assert not session.log.exists()


def test_except_spares_a_whole_conversation_and_a_typo_spares_all(home):
    one, other, goes = (home.session(title) for title in ("One", "Other", "Goes"))
    flags = ["--project", "shop", "--except", one.id[8:14], "--except", other.subagent("Sub").id]
    assert (
        ask(home, "purge", *flags, "--except", "nope", "--apply", code=2)["code"]
        == "unknown_session"
    )
    assert ask(home, "purge", *flags[2:], "--apply", code=2)["code"] == "no_selector"
    paste(offered(run(home, "purge", *flags).stdout, "--apply"))
    assert (set(listed(home)), goes.log.exists()) == ({"One", "Other"}, False)


def silent(home, title, *events):
    """A session with its header, its title and just these events."""
    session = home.session(title)
    write(session.log, frame(decoded(session.log).splitlines(keepends=True)[0]))
    session.events.clear()
    session.append(("session/title", {"title": title}), *events)
    return session


def test_empty_means_that_the_user_has_surely_said_nothing(home):
    def message(kind):
        return {"content": [], "source": {"kind": kind}}

    silent(home, "Only a title")
    silent(home, "Only context", ("user/message", message("runtime-context")))
    silent(home, "Goal", ("user/message", message("goal")))
    silent(home, "Queued", ("agent/inbox/spliced", {"inserted": [message("user")]}))
    silent(home, "With a subagent").subagent("Has a prompt")
    home.session("Spoken")
    torn = silent(home, "Torn", ("user/message", message("user")))
    write(torn.log, torn.log.read_bytes()[:-9])
    older = silent(home, "In an older log")
    write(older.log.with_name("session.v3.jsonl.zstd"), home.session("Copied").log.read_bytes())
    assert set(listed(home, "--empty")) == {"Only a title", "Only context"}


def test_free_takes_the_oldest_and_counts_a_shared_file_with_its_last_holder(home):
    shared, own = (home.image(name, padding=100_000) for name in ("shared.png", "own.png"))
    pinned = home.session("Pinned", home.image("pinned.png", padding=500_000), days_ago=9)
    for days, title, *images in [(8, "A", shared), (7, "B"), (6, "C", shared), (5, "D", own)]:
        home.session(title, *images, days_ago=days)
    home.register([pinned], pinned=[pinned])
    assert (
        selected(home, "--free", "50KB") == set(listed(home, "--free", "50KB")) == {"A", "B", "C"}
    )
    assert selected(home, "--free", "1") == {"A"}
    assert ask(home, "purge", "--free", "150KB")["warnings"] == []
    short = ask(home, "purge", "--free", "400KB")
    assert (len(short["conversations"]), codes(short["warnings"])) == (4, ["cannot_free_that_much"])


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
    home.session("Near").say(SECRET[:-1] + SECRET.upper())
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
    assert max(map(len, shown.splitlines()[2:])) <= 80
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
    assert paste(offered(error, "--containing"), stdin="hunter2").stdout.count("Has it") == 1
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


def test_several_projects_of_one_name_are_told_of(home, four):
    assert codes(ask(home, "purge", "--project", "shop")["warnings"]) == ["several_projects"]
    assert ask(home, "purge", "--project", "docs")["warnings"] == []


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
