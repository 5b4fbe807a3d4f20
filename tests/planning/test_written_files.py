"""`--written-files` takes what a session created, and nothing else."""

import json
import os

import pytest

import dsh_gc
from tests.support import At, ask, posix_only, run


@pytest.fixture
def project(tmp_path):
    (tmp_path / "项目").mkdir()
    return tmp_path / "项目"


@pytest.fixture
def session(home, project):
    home.session("Stays")
    return home.session("Writer", cwd=str(project))


def call(session, tool, arguments, text, form="v4", is_error=False):
    result = {"content": [{"type": "text", "text": text}], "isError": is_error}
    if form == "code":
        return session.append(
            ("tool/ptc-dispatch", {"name": tool, "arguments": arguments, **result})
        )
    id = session.home.uuid()
    message = result if form == "v4" else {"content": [{"type": "tool-result", **result}]}
    return session.append(
        ("tool/call", {"callId": id, "name": tool, "arguments": json.dumps(arguments)}),
        ("tool/result", {"message": {"source": {"callId": id}, **message}}),
    )


def write(session, name, content="text\n", cwd=None, **options):
    path = os.path.join(cwd or session.cwd, name)
    verb = "Updated" if os.path.exists(path) else "Created"
    with open(path, "wb") as file:
        file.write(content.encode())
    real = os.path.realpath(path)
    text = f"<path>{real}</path>\n<type>file</type>\n<content>\n{verb} file\n</content>"
    call(session, "write", {"file_path": name, "content": content}, text, **options)


def edit(session, path, old, new):
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    call(session, "edit", {"file_path": str(path), "old_string": old, "new_string": new}, "Done.")


def purge(home, session):
    """The reason for each file that was skipped."""
    result = ask(home, "purge", session.id, "--written-files", "--apply")
    return {os.path.basename(one["path"]): one["reason"] for one in result["skipped"]}


@pytest.mark.parametrize("form", ["v4", "v0", "code"])
def test_a_created_file_goes_only_when_asked_and_comes_back(home, session, project, form):
    write(session, "新.txt", "FROM 基础\n", form=form)
    edit(session.subagent("Helper"), project / "新.txt", "基础", "base")
    assert "written_file" not in str(ask(home, "purge", session.id))
    assert purge(home, session) == {}
    assert list(project.iterdir()) == []
    run(home, "undo")
    assert (project / "新.txt").read_bytes() == b"FROM base\n"


def test_the_editor_tool_and_a_changed_directory_are_followed(home, session, project):
    path = project / "a.txt"
    path.write_bytes(b"one\n2\nthree")
    for arguments, text in [
        (
            {"command": "create", "file_text": "one\ntwo"},
            f"New file created successfully at: {path}",
        ),
        ({"command": "str_replace", "old_str": "two", "new_str": "three"}, "Done."),
        ({"command": "insert", "insert_line": 1, "new_str": "2"}, "Done."),
        ({"command": "view"}, "one"),
    ]:
        call(session, "str_replace_editor", {"path": str(path), **arguments}, text)
    (project / "src").mkdir()
    session.append(("working-directory/change", {"cwd": str(project / "src")}))
    write(session, "b.txt", cwd=project / "src")
    assert purge(home, session) == {}
    assert [path.name for path in project.rglob("*")] == ["src"]


def test_every_other_file_stays_with_its_reason(home, session, project):
    for name in ("edited", "overwritten"):
        (project / name).write_bytes(b"the user's text\n")
    edit(session, project / "edited", "user", "agent")
    write(session, "overwritten")
    write(session, "changed")
    (project / "changed").write_bytes(b"TEXT\n")
    write(session, "shared")
    write(home.session("Survivor", cwd=str(project)), "shared")
    write(session, os.path.join("..", "outside"))
    write(session, "failed", is_error=True)
    before = sorted(project.iterdir())
    assert purge(home, session) == {
        "edited": "it was only edited or overwritten",
        "overwritten": "it was only edited or overwritten",
        "changed": "it has changed since",
        "shared": "a surviving session also wrote it",
        "outside": "it is outside the session's directory",
    }
    assert sorted(project.iterdir()) == before
    assert (project.parent / "outside").exists()


@pytest.mark.parametrize("old_format", [False, True])
def test_an_inherited_write_is_the_parents(home, session, project, old_format):
    write(session, "inherited")
    if old_format:
        fork = home.session("Fork", cwd=session.cwd, parentSession=session.id, seedLength=4)
        fork.append(*((event["type"], event["data"]) for event in session.events[2:]))
    else:
        fork = session.fork("Fork")
    write(fork, "own")
    session.delete()
    assert purge(home, fork) == {"inherited": "its parent wrote it"}
    assert [path.name for path in project.iterdir()] == ["inherited"]


def test_a_file_in_the_home_stays(home, tmp_path):
    home.session("Stays")
    session = home.session("Works above the home", cwd=str(tmp_path))
    write(session, os.path.join("home", "AGENTS.md"))
    assert purge(home, session) == {"AGENTS.md": "it is inside the DSH home"}


@posix_only
def test_a_file_reached_through_a_symlink_stays(home, session, project, tmp_path):
    (project / "real").mkdir()
    (project / "inside").symlink_to("real")
    (project / "out").symlink_to(tmp_path / "user")
    for name in ("inside/a", "out/b", "c"):
        write(session, name)
    (project / "c").symlink_to((project / "c").rename(project / "moved"))
    assert purge(home, session) == dict.fromkeys("abc", "it is reached through a link")
    assert all((project / name).exists() for name in ("inside/a", "out/b", "c"))


def test_a_file_on_another_volume_gets_a_trash_there(home, other_volume):
    session = home.session("Writer", cwd=str(other_volume))
    (other_volume / "src").mkdir()
    write(session, "src/a")
    assert purge(home, session) == {}
    assert len(list(other_volume.glob(".dsh-gc-trash/*/*"))) == 1
    run(home, "undo")
    assert [path.name for path in other_volume.rglob("*")] == ["src", "a"]


def test_each_project_on_another_volume_keeps_its_own_trash(home, other_volume):
    ids = []
    for name in "ab":
        (other_volume / name).mkdir()
        write(session := home.session(name, cwd=str(other_volume / name)), "file", name)
        ids.append(session.id)
    run(home, "purge", *ids, "--written-files", "--apply")
    assert [
        path.read_text() for name in "ab" for path in other_volume.glob(f"{name}/.dsh*/*/*")
    ] == ["a", "b"]


def test_a_path_that_no_system_takes_is_passed_over(home, session):
    for path in ("a\0b", "a\ud800"):
        call(session, "write", {"file_path": path, "content": ""}, "Done.")
    assert purge(home, session) == {}


def test_no_written_file_goes_while_a_conversation_stays(home, session, project):
    write(session, "file")
    busy = home.session("Busy", cwd=session.cwd)
    request = dsh_gc.Purge(ids=[session.id, busy.id], written_files=True)
    receipt = dsh_gc.apply(
        home.path, purge=request, watcher=At("journalled", lambda: busy.say("More"))
    )
    assert (receipt.purged_sessions, (project / "file").exists()) == ([session.id], True)


def apply_patch(session, text, report, diffs=()):
    id, arguments = session.home.uuid(), {"input": f"*** Begin Patch\n{text}*** End Patch"}
    content = [{"type": "text", "text": f"Success. Updated the following files:\n{report}"}]
    meta = {"diffs": [{"path": path} for path in diffs]}
    session.append(
        ("tool/call", {"callId": id, "name": "apply_patch", "arguments": json.dumps(arguments)}),
        ("tool/result", {"message": {"source": {"callId": id}, "content": content}, "meta": meta}),
    )


def test_of_a_patch_only_the_files_that_it_created_go(home, session, project):
    contents = {"new": "one\n2\n", "overwritten": "one\ntwo\n", "changed since": "mine\n"}
    for name, content in contents.items():
        (project / name).write_bytes(content.encode())
    text = "".join(f"*** Add File: {name}\n+one\n+two\n" for name in contents)
    apply_patch(session, text, "".join(f"A {name}\n" for name in contents), ["overwritten"])
    apply_patch(session, "*** Update File: new\n@@\n one\n-two\n+2\n", "M new", ["new"])
    assert purge(home, session).keys() == {"overwritten", "changed since"}
    assert {path.name for path in project.iterdir()} == {"overwritten", "changed since"}
