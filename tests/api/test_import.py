"""`import`, and its undo."""

import json
import os
import shutil
import tracemalloc

import pytest
import zstandard

from dsh_gc.api import importing
from dsh_gc.sample.builder import frame, line, write
from tests.archives import as_dsh_exports, family, zipped
from tests.faults import Fault, Killed
from tests.support import (
    ask,
    codes,
    configure,
    decoded,
    files,
    holding,
    linux_only,
    listed,
    offered,
    paste,
    patch,
    posix_only,
    remove,
    run,
    snapshot,
    stamps,
    state,
    stored,
    sweep,
    swept,
    with_mounts,
)

PLAIN = """
- id: session-persistence-jsonl
  config: {root: !!js dshHomePath('sessions'), compression: none}
"""


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "user" / "old.zip"


@pytest.fixture
def made(home, archive):
    made = family(home)
    run(home, "export", made.head.id, "-o", archive)
    return made


def there(other, home, path):
    return other.path / path.relative_to(home.path)


def test_what_was_moved_out_for_good_comes_back_as_it_was(home, archive, temp):
    made = family(home)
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
    before = snapshot(home, skip=["projcache"])
    run(home, "purge", made.head.id, "--export", archive, "--keep", "0", "--apply")
    assert not any(path.exists() for path in (made.head.log, made.own.path, *in_temp))
    paste(offered(run(home, "import", archive).stdout, "--apply"))
    assert snapshot(home, skip=["projcache"]) == before
    assert all(path.exists() for path in in_temp)


def test_another_home_gets_modes_links_and_entries_and_a_second_import_changes_nothing(
    home, other, made, archive
):
    untouched = stamps(other.path)
    preview = ask(other, "import", archive)
    assert (preview["scheduled_tasks"], stamps(other.path)) == (1, untouched)
    run(other, "import", archive, "--apply", "--plan", preview["plan"])
    wanted = (made.head.log, made.child.log, *made.stored)
    names = {path.relative_to(home.path).as_posix() for path in wanted}
    assert snapshot(other, skip=["storages"]) == {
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


@pytest.mark.parametrize("flags", [[], ["--ignore", "--elsewhere--"]])
def test_an_id_that_is_there_is_never_doubled_or_overwritten(other, made, archive, flags):
    for one in (made.head, made.child):
        other.session("Twin", id=one.id.upper(), cwd="/elsewhere")
    before = state(other)
    assert codes(ask(other, "import", archive, "--apply", *flags, code=5)["skipped"]) == [
        "other_version_is_here"
    ]
    assert state(other) == before


def test_a_corrupt_image_in_its_place_stays_and_is_told(home, other, made, archive):
    corrupt = write(there(other, home, made.own.path), b"other bytes")
    assert "other_bytes_there" in codes(ask(other, "import", archive)["warnings"])
    for _ in range(2):  # the archive has the only good copy, so it is never called imported
        result = ask(other, "import", archive, "--apply", code=5)
        assert codes(result["failures"]) == ["other_bytes_there"]
    assert corrupt.read_bytes() == b"other bytes"
    remove(corrupt)
    run(other, "import", archive, "--apply")
    assert corrupt.read_bytes() == made.own.content


def test_a_corrupt_object_stays_and_its_link_is_sound(home, other, made, archive):
    corrupt = write(there(other, home, made.file.object), b"other bytes")
    run(other, "import", archive, "--apply")
    assert corrupt.read_bytes() == b"other bytes"
    assert there(other, home, made.file.path).read_bytes() == made.file.content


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


def test_an_undo_moves_to_the_trash_just_what_was_added(other, made, archive):
    resident = other.session("Resident")
    other.register([resident])
    other.storage("schedule", 1, {"tasks": {}})
    other.image("own.png")  # an orphan that the import comes to rely on
    configure(other, "keep = '0'")
    before = state(other)
    run(other, "import", archive, "--apply")
    imported = state(other)
    output = run(other, "undo").stdout
    assert state(other) == before
    assert "nothing to undo" in run(other, "undo").stdout
    paste(offered(output, "undo"))
    assert state(other) == imported


def test_an_undo_leaves_what_has_gone_on_and_what_others_need_by_now(home, other, made, archive):
    run(home, "export", "--project", "shop", "-o", both := archive.with_name("both.zip"))
    run(other, "import", both, "--apply")
    made.stays.log = there(other, home, made.stays.log)
    made.stays.say("Go on")
    other.session("Newer", own := other.image("own.png"))
    assert codes(ask(other, "undo", code=5)["failures"]) == ["log_has_gone_on"]
    assert set(listed(other)) == {"Stays", "Newer"}
    assert (ask(other, "check")["damage"], own.path.exists()) == ([], True)


def test_an_undo_in_a_home_with_a_damaged_log_takes_only_sessions(other, made, archive):
    damaged = other.session("Damaged")
    write(damaged.log, damaged.log.read_bytes() + b"junk")
    run(other, "import", archive, "--apply")
    store = snapshot(other.store)
    run(other, "undo")
    assert (listed(other, code=3), snapshot(other.store)) == (["Damaged"], store)


def test_bringing_a_conversation_back_never_undoes_its_import(other, made, archive):
    imported = ask(other, "import", archive, "--apply")["run"]
    assert '"Moves"' in run(other, "trash", "list").stdout
    assert "trash empty" not in run(other, "mark").stdout
    run(other, "undo", "--session", made.head.id)
    assert listed(other) == ["Moves"]
    run(other, "undo", imported, "--session", made.head.id)
    assert listed(other) == []


@pytest.mark.portable
@pytest.mark.parametrize("log_name", ["session.v4.jsonl", "session.v4.jsonl.zstd"])
def test_memory_does_not_grow_with_the_conversation(home, other, archive, log_name):
    file = home.file("big.bin", home.random.randbytes(30 << 20))
    session = home.session("Large", file, log_name=log_name)
    session.say(home.random.randbytes(15 << 20).hex())
    other.session("Resident", log_name="session.v4.jsonl" + ".zstd" * log_name.endswith("l"))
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
    assert "The import needs" in with_mounts(script, tmp_path).stderr


def killed(other, archive, logs):
    """Kills an import once this many logs are in place."""
    fault, rename = Fault(10**9), os.rename

    def counting(source, target):
        rename(source, target)
        if len(list(other.path.glob("sessions/*/*/*.zstd"))) == logs:
            fault.step = min(fault.step, fault.seen)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "rename", counting)
        with pytest.raises(Killed), fault.striking():
            importing.apply(other.path, archive)


@pytest.mark.parametrize(("logs", "titles"), [(1, []), (2, ["Moves"]), (3, ["Moves", "Zed"])])
def test_what_had_arrived_whole_outlives_a_kill_and_its_archive(home, other, archive, logs, titles):
    made = family(home)
    zed = home.session("Zed", id="session-zed")
    run(home, "export", made.head.id, zed.id, "-o", archive)
    killed(other, archive, logs)
    archive.unlink()
    assert ("import_interrupted" in codes(sweep(other, "--trust-roots")["warnings"])) == bool(
        titles
    )
    assert sorted(listed(other, "--trust-roots")) == titles
    assert list(stored(other, "schedule")["tables"]["tasks"]) == ["task"] * bool(titles)
    assert ask(other, "check", "--trust-roots")["damage"] == []


def test_a_conversation_that_is_here_gets_the_files_that_it_has_lost(home, made, archive):
    made.head.say("It has gone on")
    remove(made.own.path)
    paste(offered(run(home, "import", archive).stdout, "--apply"))
    assert made.own.path.read_bytes() == made.own.content


def test_an_archive_with_more_than_the_home_has_is_not_called_imported(home, other, made, archive):
    run(other, "import", archive, "--apply")
    made.head.say("A later turn")
    run(home, "export", made.head.id, "-o", later := archive.with_name("later.zip"))
    assert codes(ask(other, "import", later, "--apply", code=5)["failures"]) == ["not_imported"]
    zipped(later, as_dsh_exports(made.head))
    run(other, "import", later, "--apply", code=5)
    assert codes(ask(home, "import", later, "--apply")["skipped"]) == ["already_imported"]


def test_of_two_copies_in_the_trash_the_longer_comes_back(home, made, archive):
    made.head.say("A later turn")
    longer = made.head.log.read_bytes()
    run(home, "purge", made.head.id, "--apply")
    assert "also_in_trash" in codes(ask(home, "import", archive, "--apply")["warnings"])
    run(home, "undo")
    run(home, "undo", "--session", made.head.id)
    assert (made.head.log.read_bytes(), made.child.log.exists()) == (longer, True)


def test_a_copy_is_as_late_as_the_latest_of_its_sessions(home, made, archive):
    made.head.time = made.child.time + 1000
    made.head.say("A later turn")
    longer = made.head.log.read_bytes()
    run(home, "purge", made.head.id, "--apply")
    run(home, "import", archive, "--apply")
    run(home, "undo")
    run(home, "undo", "--session", made.child.id)
    assert made.head.log.read_bytes() == longer


def test_a_subagent_of_an_older_copy_does_not_bring_that_copy_back(home, archive):
    home.session("Stays")
    head = home.session("Head")
    run(home, "export", head.id, "-o", archive)
    child = head.subagent("Only in the older copy")
    run(home, "purge", head.id, "--apply")
    run(home, "import", archive, "--apply")
    head.time = child.time + 1000
    head.say("A later turn")
    longer = head.log.read_bytes()
    run(home, "purge", head.id, "--apply")
    assert "other_copy_stays" in codes(ask(home, "undo", "--session", head.id)["warnings"])
    assert (head.log.read_bytes(), child.log.exists()) == (longer, False)


def test_nothing_advises_an_undo_of_what_a_killed_import_had_finished(other, made, archive):
    other.session("Resident")
    killed(other, archive, 3)
    assert "run the same import again" in run(other, "mark").stdout
    assert "put back" not in run(other, "sweep").stdout
    assert "not_in_trash" in codes(ask(other, "undo", "--session", made.head.id)["warnings"])
    assert sorted(listed(other)) == ["Moves", "Resident"]


def test_a_refusal_says_that_a_killed_import_was_taken_back(other, made, archive):
    killed(other, archive, 1)
    error = ask(other, "import", archive, "--apply", "--plan", "0" * 12, code=3)
    assert "interrupted run was taken back" in error["error"]


@pytest.mark.parametrize("name", ["notes.md", "session.v3.jsonl.zstd"])
def test_a_file_of_a_sessions_folder_comes_back_but_replaces_nothing(home, archive, name):
    session = home.session("Head")
    write(session.folder / "notes.md", b"notes")
    home.session("Head", id=session.id, log_name="session.v3.jsonl.zstd", version=3)
    run(home, "export", session.id, "-o", archive)
    session.say("It has gone on")
    before = state(home)
    write(session.folder / name, b"")
    assert codes(ask(home, "import", archive, "--apply", code=5)["failures"]) == [
        "other_bytes_there"
    ]
    (session.folder / name).unlink()
    assert "1 file that" in run(home, "import", archive, "--apply").stdout
    run(home, "undo")
    assert {n: v[0] for n, v in state(home).items()} == {n: v[0] for n, v in before.items()}


def test_an_import_that_was_killed_between_two_logs_is_finished_by_the_next(home, other, archive):
    session = home.session("Head")
    older = home.session("Head", id=session.id, log_name="session.v3.jsonl.zstd", version=3)
    run(home, "export", session.id, "-o", archive)
    killed(other, archive, 1)
    run(other, "import", archive, "--apply")
    assert there(other, home, older.log).read_bytes() == older.log.read_bytes()


def test_a_file_that_has_grown_has_all_that_the_archive_has(home, archive, temp):
    session = home.session("Shell")
    output = session.shell_output(temp / "dsh-subprocess-abc123")
    notes = write(session.folder / "notes.md", b"notes")
    run(home, "export", session.id, "-o", archive)
    for path in (output, notes):
        write(path, path.read_bytes() + b"more")
    assert codes(ask(home, "import", archive, "--apply")["skipped"]) == ["already_imported"]


def test_a_task_that_only_the_archive_has_is_told_of(home, made, archive):
    assert "task_not_here" not in codes(ask(home, "import", archive)["warnings"])
    home.storage("schedule", 1, {"tasks": {}})
    assert "task_not_here" in codes(ask(home, "import", archive)["warnings"])


def test_an_overlong_event_is_compared_like_any_other(home, other, archive):
    session = home.session("Long")
    patch(other, PLAIN)
    run(home, "export", session.id, "-o", archive)
    run(other, "import", archive, "--apply")
    session.say("x" * (33 << 20))
    run(home, "export", session.id, "-o", later := archive.with_name("later.zip"))
    run(other, "import", later, "--apply", code=5)
    run(other, "purge", session.id, "--keep", "0", "--apply")
    run(other, "import", later, "--apply")
    assert codes(ask(other, "import", later)["skipped"]) == ["already_imported"]


def test_a_damaged_log_is_sent_to_a_home_that_can_take_it(home, other, archive):
    session = home.session("Damaged")
    write(session.log, session.log.read_bytes() + b"junk")
    run(home, "export", session.id, "-o", archive, "--salvage")
    patch(other, PLAIN)
    result = ask(other, "import", archive, "--apply", code=5)
    assert codes(result["skipped"]) == ["needs_compressed_logs"]


@pytest.mark.parametrize("way", ["free", "a file", pytest.param("a link", marks=posix_only)])
def test_a_lost_file_comes_back_only_inside_its_sessions_folder(home, archive, tmp_path, way):
    session = home.session("Head")
    notes = write(session.folder / "plugin" / "deep" / "notes.md", b"notes")
    run(home, "export", session.id, "-o", archive)
    shutil.rmtree(plugin := session.folder / "plugin")
    (outside := tmp_path / "outside").mkdir()
    if way == "a link":
        plugin.symlink_to(outside)
    elif way == "a file":
        write(plugin, b"")
    warnings = codes(ask(home, "import", archive, "--apply")["warnings"])
    assert (notes.exists(), "name_not_imported" not in warnings) == (way == "free",) * 2
    assert list(outside.iterdir()) == []


def test_a_damaged_older_log_comes_back_with_a_warning(home, archive):
    session = home.session("Head")
    older = home.session("Head", id=session.id, log_name="session.v3.jsonl.zstd", version=3)
    write(older.log, older.log.read_bytes() + b"junk")
    run(home, "export", session.id, "-o", archive, "--salvage")
    older.log.unlink()
    assert "has_damaged_log" in codes(ask(home, "import", archive)["warnings"])
