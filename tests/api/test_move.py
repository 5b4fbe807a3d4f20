"""`move`: what changes, what does not, and what an undo gives back."""

import json
import shutil

import pytest

from dsh_gc.dsh.logs.relocation import Relocation
from dsh_gc.sample.builder import frame, line, write
from tests.archives import follow, header_of, log_of, named_files, workspaces
from tests.support import (
    ask,
    codes,
    damage,
    decoded,
    events,
    files,
    holding,
    offered,
    paste,
    posix_only,
    run,
    state,
    stored,
    sweep,
    trashed,
)


@pytest.fixture
def new(tmp_path):
    (folder := tmp_path / "代码 (new)" / "shop").mkdir(parents=True)
    return folder


@pytest.fixture
def head(home):
    """Pinned, with a side file, a subagent in a subfolder, and a neighbour that stays."""
    head = home.session("Checkout", home.image("a.png"))
    head.append(("working-directory/change", {"cwd": "/work/shop/src"}))
    head.append(("working-directory/change", {"cwd": "/work/shopping"}))
    head.say("It is in /work/shop/src.")
    head.child = head.subagent("Child", cwd="/work/shop/src")
    write(head.folder / "plugin/notes.md", b"notes")
    home.register([home.session("Stays"), head], pinned=[head])
    return head


def move(home, session, new, code=0):
    return ask(home, "move", session.id, "--to", new, "--apply", code=code)


def test_only_the_header_the_folder_and_the_working_directory_change(home, head, new):
    before, whole = decoded(head.log).splitlines(), state(home)
    preview = run(home, "move", head.id, "--to", new).stdout
    assert state(home) == whole
    paste(offered(preview, "--apply"))
    log = log_of(home, head.id)
    after = decoded(log).splitlines()
    changed = [json.loads(one) for one, old in zip(after, before, strict=True) if one != old]
    assert [one.get("cwd") or one["data"]["cwd"] for one in changed] == [str(new), str(new / "src")]
    assert header_of(log_of(home, head.child.id))["cwd"] == str(new / "src")
    assert log.parent.parent == home.session("Native", cwd=str(new)).folder.parent
    assert (head.folder.exists(), (log.parent / "plugin/notes.md").read_bytes()) == (
        False,
        b"notes",
    )
    assert workspaces(home)[str(new)] == [head.id]
    assert head.id not in workspaces(home)["/work/shop"]
    assert stored(home, "workspace")["global"]["pinnedSessionIds"] == [head.id]
    record = json.loads(head.record.read_bytes())["record"]
    assert (record["identity"]["cwd"], record["rows"]["title"]["val"]) == (str(new), "Checkout")
    assert not head.child.record.exists()
    run(home, "check", "--read-data")
    assert codes(move(home, head, new)["skipped"]) == ["already_in_project"]


def test_an_undo_gives_back_every_byte(home, head, new):
    write(head.folder / "session.v3.jsonl.zstd", head.log.read_bytes())
    before = state(home)
    move(home, head, new)
    assert [one.name for one in log_of(home, head.id).parent.glob("session.v*")] == [head.log.name]
    assert "Checkout" in run(home, "trash", "list").stdout
    assert "put back 2 logs" in run(home, "undo").stdout
    assert (state(home), trashed(home)) == (before, [])


@pytest.mark.parametrize("name", ["session.v4.jsonl.zstd", "session.v4.jsonl"])
def test_several_moves_are_undone_newest_first_and_later_turns_stay(home, new, tmp_path, name):
    session = home.session("Twice", log_name=name)
    original, first = session.log.read_bytes(), move(home, session, new)["run"]
    (there := follow(session, home)).use_tool("After the first")
    move(home, session, tmp_path)
    (there := follow(there, home)).use_tool("After the second")
    assert ask(home, "undo", first, code=1)["code"] == "log_rewritten_since"
    run(home, "undo"), run(home, "undo")
    assert session.log.read_bytes().startswith(original)
    assert events(session) == there.events


@pytest.mark.parametrize("since", ["rewritten", "torn before", "old place taken", "deleted"])
def test_an_undo_that_cannot_keep_everything_changes_nothing(home, head, new, since):
    if since == "torn before":
        write(head.log, head.log.read_bytes() + frame(b'{"type":"turn/start","seq":5')[:-5])
    move(home, head, new)
    (there := follow(head, home)).say("Since")
    if since == "rewritten":
        write(
            there.log, frame(line(header_of(there.log))) + frame(b"".join(map(line, there.events)))
        )
    elif since == "old place taken":
        write(head.folder / "other.txt", b"text")
    elif since == "deleted":
        there.delete(), follow(head.child, home).delete()
    before = state(home)
    run(home, "undo", code=5)
    assert state(home) == before


def test_one_conversation_of_a_run_goes_back_alone(home, head, new):
    name = ask(home, "move", "--all", "--to", new, "--apply")["run"]
    run(home, "undo", name, "--session", head.id)
    assert (head.log.exists(), workspaces(home)["/work/shop"]) == (True, [head.id])
    assert len(workspaces(home)[str(new)]) == 1
    run(home, "undo")
    assert list(workspaces(home)) == ["/work/shop"]


def test_the_whole_lines_of_a_torn_tail_come_along(home, new):
    session = home.session("Crashed")
    session.append(("plan/mode", {"text": home.random.randbytes(200_000).hex()}), ("plan/mode", {}))
    session.append(("plan/mode", {}))
    write(session.log, session.log.read_bytes()[:-2])
    move(home, session, new)
    assert events(follow(session, home)) == session.events


def old_generation(session, name="session.v3.jsonl.zstd"):
    header = header_of(session.log) | {"version": 3}
    return write(
        session.folder / name, frame(line(header)) + frame(b"".join(map(line, session.events)))
    )


def went_on_in_old_dsh(session):
    path = old_generation(session)
    event = {"type": "turn/start", "seq": 9, "time": session.time - 500, "data": {"turn": 1}}
    write(path, path.read_bytes() + frame(line(event)))


def as_link(session):
    session.log.symlink_to(session.log.rename(session.home.path.parent / "elsewhere"))


def as_version(version):
    def convert(session):
        old_generation(session, f"session.v{version}.jsonl.zstd")
        session.log.unlink()

    return convert


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (as_version(3), "format_too_old"),
        (as_version(5), "format_too_new"),
        (went_on_in_old_dsh, "older_log_went_on"),
        (damage, "log_is_damaged"),
        (lambda one: write(one.log, one.log.read_bytes() + bytes(99)), "log_is_damaged"),
        pytest.param(as_link, "log_is_a_link", marks=posix_only),
        (lambda session: session.say("x" * (33 << 20)), "event_too_long"),
    ],
)
def test_a_conversation_with_a_log_that_is_declined_stays_whole(home, head, new, spoil, code):
    spoil(head.child)
    before = state(home)
    assert codes(ask(home, "move", head.id, "--to", new)["skipped"]) == [code]
    assert codes(move(home, head, new, code=5)["failures"]) == [code]
    assert state(home) == before


def test_a_result_that_dsh_would_reject_never_takes_the_logs_place(home, head, new, monkeypatch):
    monkeypatch.setattr(
        Relocation, "__call__", lambda self, one: one.replace(b'"seq":1', b'"seq":7')
    )
    before = state(home)
    assert "did not pass its check" in move(home, head, new, code=1)["error"]
    assert state(home) == before


def test_a_copied_home_gets_spill_of_its_own(home, temp, tmp_path, new):
    session = home.session("Long output")
    session.spill(b"in the home"), session.spill(b"in temp", temp / "dsh-spill-abc123")
    session.shell_output(temp / "dsh-subprocess-abc123", b"of a shell")
    fork = session.fork("Fork")
    copy = shutil.copytree(home.path, tmp_path / "drive" / "home")
    run(copy, "move", "--all", "--to", new, "--apply")
    run(home, "purge", session.id, fork.id, "--keep", "0", "--apply")
    sweep(copy)
    for one in (session, fork):
        paths = named_files(log_of(copy, one.id))
        assert [path.read_bytes() for path in paths] == [b"in the home", b"in temp", b"of a shell"]
    run(copy, "trash", "empty", "--apply")
    for one in (session, fork):
        shutil.rmtree(log_of(copy, one.id).parent)
    sweep(copy)
    assert files(copy / "spill") == {}


@posix_only
def test_the_workspace_is_made_for_the_real_folder(home, head, new, tmp_path):
    (link := tmp_path / "link").symlink_to(new)
    move(home, head, link)
    assert workspaces(home)[str(new)] == [head.id]


def test_two_projects_whose_sessions_share_a_folder(home, tmp_path):
    for folder in (old := tmp_path / "a-b", new := tmp_path / "a" / "b"):
        folder.mkdir(parents=True)
    session = home.session("Same key", cwd=str(old))
    before = state(home)
    move(home, session, new)
    assert header_of(session.log)["cwd"] == str(new)
    run(home, "undo")
    assert state(home) == before


def test_it_needs_a_folder_a_selector_and_dsh_stopped(home, head, new):
    assert move(home, head, new / "absent", code=2)["code"] == "folder_absent"
    assert ask(home, "move", "--to", new, code=2)["code"] == "no_selector"
    with holding(head):
        assert move(home, head, new, code=4)["code"] == "dsh_running"
    assert head.log.exists()


def test_check_names_a_lost_project_and_offers_the_move(home, head, new):
    home.register([head, home.session("Here", cwd=str(new))])
    (lost,) = ask(home, "check")["lost_projects"]
    assert (lost["path"], lost["likely"], len(lost["conversations"])) == ("/work/shop", str(new), 2)
    paste([*offered(run(home, "check").stdout, "move"), "--apply"])
    assert ask(home, "check")["lost_projects"] == []


def test_the_earlier_logs_expire_even_if_a_subagent_was_purged(home, head, new, wait):
    move(home, head, new)
    run(home, "purge", head.child.id, "--apply")
    wait(days=8), sweep(home)
    assert trashed(home) == []


def test_a_subagent_that_was_deleted_since_does_not_hold_its_parent(home, head, new):
    name = move(home, head, new)["run"]
    run(home, "purge", head.child.id, "--keep", "0", "--apply")
    assert codes(ask(home, "undo", name, code=5)["failures"]) == ["gone_since"]
    assert (head.log.exists(), head.child.log.exists()) == (True, False)
    assert head.id in workspaces(home)["/work/shop"]


def test_a_title_from_after_the_move_outlives_its_undo(home, head, new):
    move(home, head, new)
    title = {"title": "Renamed", "messageSeqs": [], "source": {"kind": "user"}}
    follow(head, home).append(("session/title", title))
    run(home, "undo")
    record = json.loads(head.record.read_bytes())["record"]
    assert (record["identity"]["cwd"], record["rows"]["title"]["val"]) == ("/work/shop", "Renamed")


def test_one_that_works_in_a_subfolder_already_is_not_moved_below_it(home, new):
    session = home.session("Started above", cwd=str(new.parent))
    session.append(("working-directory/change", {"cwd": str(new)}))
    move(home, session, new)
    assert events(follow(session, home)) == session.events


def test_a_time_that_is_no_number_stops_nothing(home, new):
    session = home.session("Odd")
    odd = b'{"type":"user/message","seq":1e999,"time":1e999,"data":{"source":{"kind":"user"}}}\n'
    write(session.log, session.log.read_bytes() + frame(odd))
    move(home, session, new)
    run(home, "check", "--recover")


def test_damage_to_a_moved_log_costs_only_the_turns_from_there_on(home, new):
    session = home.session("Long")
    for _ in range(40):
        session.use_tool(home.random.randbytes(4000).hex())
    move(home, session, new)
    run(home, "trash", "empty", "--apply")
    content = bytearray((log := log_of(home, session.id)).read_bytes())
    content[len(content) // 2] ^= 1
    write(log, bytes(content))
    assert 15 <= ask(home, "check", "--recover")["recovered"][0]["turns"] <= 20


def test_a_notice_that_a_model_passes_on_stays_as_it_was_said(home, new, temp):
    session = home.session("Code")
    notice = f"Full result stored at: {session.spill(root=temp / 'dsh-spill-abc123')}. Use read"
    blocks = [{"type": "text", "text": notice}]
    call = {"rootCallId": "c", "subCallId": "c:1", "name": "write", "arguments": {"text": notice}}
    message = {"content": blocks, "role": "user", "id": "m", "source": {"kind": "agent-message"}}
    session.append(("user/message", message), ("turn/start", {"turn": 2}))
    session.append(
        ("tool/ptc-dispatch-start", call), ("tool/ptc-dispatch", call | {"content": blocks})
    )
    move(home, session, new)
    *said, dispatch = events(follow(session, home))[-4:]
    assert (said, dispatch["data"]["arguments"]) == (session.events[-4:-1], call["arguments"])
    assert str(home.path / "spill") in dispatch["data"]["content"][0]["text"]
    session.log = log_of(home, session.id)
    call |= {"subCallId": "c:2"}
    session.append(
        ("tool/ptc-dispatch-start", call), ("tool/ptc-dispatch", call | {"name": "read"})
    )
    assert codes(ask(home, "check", "--read-data", code=1)["unopenable"]) == ["event_rejected"]
