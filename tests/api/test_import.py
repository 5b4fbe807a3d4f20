"""`import`, of conversations that the home does not have."""

import gc
import json
import random
import shutil
import tracemalloc
from unittest.mock import Mock

import pytest
import zstandard

from dsh_gc.archive import sessions
from dsh_gc.rewrite import sources
from dsh_gc.sample.builder import frame, line, write
from tests.archives import PLAIN, as_dsh_exports, conversation, named_files, there, zipped
from tests.support import (
    ask,
    codes,
    decoded,
    files,
    holding,
    linux_only,
    listed,
    offered,
    paste,
    patch,
    remove,
    run,
    snapshot,
    stamps,
    stored,
    swept,
    with_mounts,
)


def test_what_was_moved_out_for_good_comes_back_as_it_was(home, archive, temp):
    made = conversation(home)
    in_temp = [
        made.head.spill(root=temp / "dsh-spill-abc123"),
        made.head.shell_output(temp / "dsh-subprocess-abc123"),
    ]
    write(made.head.folder / "plugin" / "notes.md", b"notes")
    write(
        made.head.log.with_name("session.jsonl.zstd"),
        frame(line({"type": "session", "version": 0, "id": made.head.id, "cwd": made.head.cwd})),
    )
    home.storage("message_feedback", 0, {"sessions": {made.head.id: {"items": [1]}}})
    renamed = ["projcache", made.head.folder.name + "/session.", *(one.name for one in in_temp)]
    before, contents = snapshot(home, skip=renamed), [one.read_bytes() for one in in_temp]
    run(home, "purge", made.head.id, "--export", archive, "--keep", "0", "--apply")
    assert not any(path.exists() for path in (made.head.log, made.own.path, *in_temp))
    paste(offered(run(home, "import", archive, "--with-tasks").stdout, "--apply"))
    assert snapshot(home, skip=renamed) == before
    assert [path.read_bytes() for path in named_files(made.head.log)] == contents


def test_another_home_gets_modes_links_and_entries_and_a_second_import_changes_nothing(
    home, other, made, archive
):
    untouched = stamps(other.path)
    preview = ask(other, "import", archive, "--with-tasks")
    assert (preview["scheduled_tasks"], stamps(other.path)) == (1, untouched)
    run(other, "import", archive, "--with-tasks", "--apply", "--plan", preview["plan"])
    wanted = (made.head.log, *made.stored)
    names = {path.relative_to(home.path).as_posix() for path in wanted}
    assert snapshot(other, skip=["storages", made.child.id]) == {
        n: v for n, v in snapshot(home).items() if n in names
    }
    (row,) = ask(other, "list")["conversations"]
    assert (row["archived"], row["scheduled"], row["subagents"]) == (True, True, [made.child.id])
    assert swept(other) == set()
    once = stamps(other.path)
    assert codes(ask(other, "import", archive, "--apply")["skipped"]) == ["already_imported"]
    assert stamps(other.path) == once


def test_it_joins_the_workspace_of_its_project_whatever_its_id(other, made, archive):
    resident = other.session("Resident")
    other.register([resident])
    run(other, "import", archive, "--apply")
    (workspace,) = stored(other, "workspace")["tables"]["workspaces"].values()
    assert workspace["sessionIds"] == [resident.id, made.head.id]


@pytest.mark.parametrize("how", ["logs", "patch", "profile"])
def test_a_home_of_plain_logs_gets_plain_logs(home, other, made, archive, how):
    if how == "logs":
        other.session("Resident", log_name="session.v4.jsonl")
    else:
        patch(other, *([PLAIN] if how == "patch" else ["[]", "sdk-minimal"]))
    run(other, "import", archive, "--apply")
    assert list(other.path.glob("sessions/*/*/*.zstd")) == []
    assert there(other, home, made.head.log).with_suffix("").read_bytes() == decoded(made.head.log)
    assert codes(ask(other, "import", archive)["skipped"]) == ["already_imported"]


def test_a_plain_log_is_framed_as_dsh_wants_it_and_loses_only_a_torn_line(home, other, archive):
    session = home.session("Plain", log_name="session.v4.jsonl")
    whole = session.log.read_bytes()
    write(session.log, whole + b'{"type":"to')
    run(home, "export", session.id, "-o", archive)
    run(other, "import", archive, "--apply")
    (log,) = files(other.path / "sessions").values()
    first = zstandard.ZstdDecompressor().decompressobj().decompress(log.read_bytes())
    assert (log.name, first, decoded(log)) == (
        "session.v4.jsonl.zstd",
        whole.splitlines(True)[0],
        whole,
    )
    assert zstandard.get_frame_parameters(log.read_bytes()).has_checksum


@pytest.mark.portable
@pytest.mark.parametrize("room", ["ample", "little", "over quota"])
def test_a_long_plain_log_is_compressed_once_if_the_temp_folder_has_room(
    home, other, archive, temp, monkeypatch, room
):
    session, chance = home.session("Plain", log_name="session.v4.jsonl"), random.Random(1)
    for _ in range(100):
        session.say(chance.randbytes(9000).hex("-"))
    run(home, "export", session.id, "-o", archive)
    plan = ask(other, "import", archive)["plan"]

    made, rewritten, usage = [], sources.rewritten, shutil.disk_usage
    monkeypatch.setattr(sessions, "_WORTH_A_COPY", 1)
    monkeypatch.setattr("tempfile.tempdir", str(temp))
    monkeypatch.setattr(sources, "rewritten", lambda *given: made.append(1) or rewritten(*given))
    if room == "over quota":
        monkeypatch.setattr("tempfile.TemporaryFile", Mock(side_effect=OSError(122, "Over quota")))
    elif room == "little":
        full = {str(temp): usage(temp)._replace(free=session.log.stat().st_size)}
        monkeypatch.setattr(shutil, "disk_usage", lambda path: full.get(path) or usage(path))
    run(other, "import", archive, "--apply", "--plan", plan)
    (log,) = files(other.path / "sessions").values()
    assert decoded(log) == session.log.read_bytes()
    assert len(made) == (1 if room == "ample" else 2)
    gc.collect()
    assert not any(type(one) is sources.Copy for one in gc.get_objects())


def test_a_home_that_does_not_say_how_it_keeps_logs_gets_none(other, made, archive, tmp_path):
    patch(other, "[]", "web")
    patch(other, PLAIN, "cli")
    assert ask(other, "import", archive, "--apply", code=2)["code"] == "profiles_differ"
    assert ask(other, "import", archive, "--profile", "nope", code=2)["code"] == "unknown_profile"
    assert any(
        one["path"].endswith(".jsonl")
        for one in ask(other, "import", archive, "--profile", "cli")["files"]
    )
    patch(other, "- id: session-persistence-jsonl\n  disabled: true\n")
    assert ask(other, "import", archive, "--apply", "--trust-roots", code=3)["code"] == "no_target"
    patch(other, "[]")
    for name in ("session.v4.jsonl", "session.v4.jsonl.zstd"):
        other.session("Resident", log_name=name)
    assert ask(other, "import", archive, "--apply", code=3)["code"] == "mixed_compression"


def test_it_goes_to_the_configured_root(other, made, archive, tmp_path):
    (root := tmp_path / "root").mkdir()
    patch(other, json.dumps([{"id": "session-persistence-jsonl", "config": {"root": str(root)}}]))
    run(other, "import", archive, "--apply")
    assert (len(files(root)), files(other.path / "sessions")) == (2, {})


def test_nothing_is_imported_while_dsh_runs(other, made, archive):
    with holding(other.session("Open")):
        run(other, "import", archive, "--apply", code=4)
    assert listed(other) == ["Open"]


def test_dshs_own_export_is_imported_with_its_forks_apart(home, other, archive):
    image, file, lost = home.image("a.png"), home.file("报告.txt"), home.image("lost.png")
    head = home.session("Head", image, file, lost)
    descendants = [head.subagent("Child"), head.fork("Fork")]
    zipped(archive, as_dsh_exports(head, descendants, [image, file]))
    assert "lacks_attachments" in codes(ask(other, "import", archive, "--apply")["warnings"])
    assert sorted(listed(other)) == ["Fork", "Head"]
    assert all(
        decoded(there(other, home, one.log)) == decoded(one.log) for one in (head, *descendants)
    )
    remove(lost.path)
    assert snapshot(other.store) == snapshot(home.store)


@pytest.mark.portable
@pytest.mark.parametrize("log_name", ["session.v4.jsonl", "session.v4.jsonl.zstd"])
def test_memory_does_not_grow_with_the_conversation(home, other, archive, tmp_path, log_name):
    file = home.file("big.bin", home.random.randbytes(30 << 20))
    session = home.session("Large", file, log_name=log_name)
    session.say(home.random.randbytes(15 << 20).hex())
    other.session("Resident", log_name="session.v4.jsonl" + ".zstd" * log_name.endswith("l"))
    run(home, "export", home.session("Loads the modules").id, "-o", tmp_path / "small.zip")
    run(other, "import", tmp_path / "small.zip", "--apply")
    tracemalloc.start()
    try:
        run(home, "export", session.id, "-o", archive, "--jobs", "1")
        run(other, "import", archive, "--apply")
        assert tracemalloc.get_traced_memory()[1] < 15 << 20
    finally:
        tracemalloc.stop()


@linux_only
def test_an_import_that_does_not_fit_is_not_begun(home, archive, tmp_path):
    session = home.session("Large", home.image("a.png", padding=900_000))
    run(home, "export", session.id, "-o", archive)
    (tmp_path / "small").mkdir()
    script = f"""
        mount -t tmpfs -o size=600k none small && mkdir small/sessions
        "$@" import {archive} --apply --home small && exit 1
        test ! -e small/attachments
    """
    assert "This needs" in with_mounts(script, tmp_path).stderr


def test_a_damaged_log_is_sent_to_a_home_that_can_take_it(home, other, archive):
    session = home.session("Damaged")
    write(session.log, session.log.read_bytes() + b"junk")
    run(home, "export", session.id, "-o", archive, "--salvage")
    patch(other, PLAIN)
    result = ask(other, "import", archive, "--apply", code=5)
    assert codes(result["skipped"]) == ["needs_compressed_logs"]
