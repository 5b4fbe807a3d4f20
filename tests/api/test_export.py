"""`export`, and `purge --export`."""

import json
import os
from hashlib import sha256

import pytest

import dsh_gc
from dsh_gc.sample.builder import write
from tests.archives import conversation, members, there
from tests.support import (
    At,
    ask,
    codes,
    corrupt,
    linux_only,
    listed,
    offered,
    paste,
    posix_only,
    remove,
    run,
    stamps,
    state,
    with_mounts,
)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "user" / "旧 会话.zip"


def test_an_export_has_the_conversation_byte_for_byte_and_changes_nothing(home, out):
    made = conversation(home)
    extra = write(made.head.folder / "plugin" / "notes.md", b"notes")
    ignored = write(made.head.folder / "big.bin", b"ignored by the scan")
    write(made.head.folder / "session.lock", b"")
    before = stamps(home.path)
    run(home, "export", made.head.id, "-o", out, "--ignore", "big.bin")
    contents = members(out)
    manifest = json.loads(contents.pop("manifest.json"))
    expected = {
        path.read_bytes() for path in (made.head.log, made.child.log, extra, ignored, *made.stored)
    }
    assert sorted(contents.values()) == sorted(expected)
    assert {one["name"]: one["sha256"] for one in manifest["members"]} == {
        name: sha256(content).hexdigest() for name, content in contents.items()
    }
    (packed,) = manifest["conversations"]
    assert sorted(one["kind"] for one in packed["entries"]) == [
        "archived",
        "task",
        "workspace",
    ]
    assert stamps(home.path) == before
    assert os.listdir(out.parent) == [out.name]


@pytest.mark.parametrize("command", [["export", "-o"], ["purge", "--apply", "--export"]])
def test_an_export_replaces_nothing_and_stays_out_of_the_home(home, out, command):
    head = conversation(home).head
    before, places = (
        state(home),
        {
            write(out, b"an earlier export"): "export_exists",
            head.folder / "x.zip": "export_inside_home",
            out.parent / "unplugged" / "x.zip": "export_folder_absent",
        },
    )
    for place, code in places.items():
        assert ask(home, *command, place, head.id, code=2)["code"] == code
    assert (state(home), out.read_bytes()) == (before, b"an earlier export")


def test_nothing_selected_writes_no_file(home, out):
    conversation(home)
    run(home, "export", "-o", out, code=2)
    assert ask(home, "export", "--title", "none", "-o", out)["path"] is None
    run(home, "purge", "--title", "none", "--export", out, "--apply")
    assert not out.exists()


def test_a_purge_previews_its_export_and_its_plan_includes_it(home, out):
    head = conversation(home).head
    plan = ask(home, "purge", head.id, "--export", out, "--keep", "0")["plan"]
    assert not out.exists()
    run(home, "purge", head.id, "--keep", "0", "--apply", "--plan", plan, code=3)
    paste(offered(run(home, "purge", head.id, "--export", out, "--keep", "0").stdout, "--apply"))
    assert (head.log.exists(), out.exists()) == (False, True)


def test_nothing_is_purged_if_the_drive_gives_other_bytes_back(home, out, monkeypatch):
    head, fsync = conversation(home).head, os.fsync
    before = state(home)

    def spoil(descriptor):
        if os.fstat(descriptor).st_size > 2000:
            os.lseek(descriptor, 300, os.SEEK_SET)
            os.write(descriptor, b"flipped")
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", spoil)
    error = ask(home, "purge", head.id, "--export", out, "--keep", "0", "--apply", code=1)
    assert (error["code"], state(home), os.listdir(out.parent)) == (
        "export_not_verified",
        before,
        [],
    )


@pytest.mark.parametrize("fault", ["missing", "corrupt"])
def test_a_lost_image_is_told_and_is_lacking_after_an_import(home, other, out, fault):
    made = conversation(home)
    remove(made.own.path) if fault == "missing" else corrupt(made.own.path)
    told = {"missing": "lacks_attachments", "corrupt": "corrupt_left_out"}[fault]
    assert codes(ask(home, "export", made.head.id, "-o", out)["warnings"]) == [told]
    assert "lacks_attachments" in codes(ask(other, "import", out, "--apply")["warnings"])
    assert not there(other, home, made.own.path).exists()
    assert there(other, home, made.file.path).read_bytes() == made.file.content


def test_a_corrupt_file_of_which_the_home_has_a_sound_copy_stops_it(home, out):
    made = conversation(home)
    remove(made.file.path)
    write(made.file.path, made.file.content[::-1])
    error = ask(home, "purge", made.head.id, "--export", out, "--apply", code=1)
    assert (error["code"], made.head.log.exists(), out.exists()) == (
        "attachment_corrupt",
        True,
        False,
    )


def test_all_takes_every_conversation_and_only_a_zip_is_written(home, out):
    conversation(home)
    for command in (["export", "--all", "-o"], ["purge", "--title", "Moves", "--export"]):
        assert ask(home, *command, out.with_name("notes.md"), code=2)["code"] == "export_not_zip"
    assert ask(home, "export", "-o", out, code=2)["code"] == "no_selector"
    exported = ask(home, "export", "--all", "-o", out.with_name("ALL.ZIP"))["conversations"]
    assert {one["title"] for one in exported} == {"Stays", "Moves"}


def test_a_conversation_that_goes_on_during_its_export_is_not_purged(home, out):
    head = conversation(home).head
    request = dsh_gc.Purge(ids=[head.id], export=out)
    receipt = dsh_gc.apply(
        home.path, purge=request, watcher=At("exported", lambda: head.say("More"))
    )
    assert ([one.code for one in receipt.failures], head.log.exists()) == (["family_stays"], True)


def test_damage_refuses_only_the_export_of_the_damaged(home, out):
    made = conversation(home)
    write(made.stays.log, made.stays.log.read_bytes() + b"junk")
    run(home, "export", made.stays.id, "-o", out, code=3)
    assert codes(ask(home, "export", made.head.id, "-o", out)["warnings"]) == ["no_frame"]
    run(home, "export", made.stays.id, "-o", out.with_name("b.zip"), "--salvage")
    assert made.stays.log.read_bytes() in members(out.with_name("b.zip")).values()


def test_workspace_files_are_not_purged_in_the_belief_that_they_were_exported(home, out):
    flags = ("--export", out, "--written-files", "--apply")
    assert (
        ask(home, "purge", conversation(home).head.id, *flags, code=2)["code"]
        == "written_not_exported"
    )


@posix_only
def test_an_image_behind_a_link_is_exported(home, out, tmp_path):
    image = home.image("a.png")
    session = home.session("Linked", image)
    image.path.symlink_to(image.path.rename(tmp_path / "elsewhere.png"))
    run(home, "export", session.id, "-o", out)
    assert image.content in members(out).values()


@linux_only
def test_a_full_drive_takes_no_export_and_nothing_is_purged(home, tmp_path):
    session = home.session("Large", home.image("a.png", padding=300_000))
    (tmp_path / "drive").mkdir()
    script = f"""
        mount -t tmpfs -o size=100k none drive
        "$@" purge {session.id} --export drive/x.zip --keep 0 --apply --home home && exit 1
        test -z "$(ls -A drive)"
    """
    error = with_mounts(script, tmp_path).stderr
    assert ("No space left" in error, "--keep" in error, session.log.exists()) == (
        True,
        False,
        True,
    )


def test_a_purge_takes_only_what_an_import_would_give_back(home, other, out):
    older, retired = home.session("Bad older log"), home.session("Retired field", sandboxMode="x")
    write(older.log.with_name("session.v3.jsonl.zstd"), b"")
    twice = [home.session("Twice", id="twice", cwd=cwd) for cwd in ("/a/shop", "/b/shop")]
    flags = ("--project", "shop", "--export", out, "--keep", "0", "--apply")
    assert codes(ask(home, "purge", *flags)["skipped"]) == ["could_not_come_back"] * 2
    assert [one.log.exists() for one in (older, retired, *twice)] == [False, True, True, True]
    for _ in range(2):
        assert "name_not_imported" in codes(ask(other, "import", out, "--apply")["warnings"])
    assert listed(other) == ["Bad older log"]


def test_a_damaged_log_moves_out_only_with_salvage_and_arrives_with_a_warning(home, other, out):
    head = conversation(home).head
    write(head.log, head.log.read_bytes() + b"junk")
    run(home, "purge", head.id, "--export", out, "--apply", code=3)
    run(home, "purge", head.id, "--export", out, "--apply", "--salvage")
    assert "has_damaged_log" in codes(ask(other, "import", out)["warnings"])


@posix_only
def test_a_file_that_an_import_would_leave_out_is_told_of_beforehand(home, out):
    write((session := home.session("Odd")).folder / "notes: 1.md", b"notes")
    assert codes(ask(home, "purge", session.id, "--export", out)["warnings"]) == ["only_by_unzip"]


def test_an_export_that_leaves_one_out_is_done_only_in_part(home, out):
    home.session("Sound")
    retired = home.session("Retired field", sandboxMode="x")
    assert "nothing can be exported" in run(home, "export", retired.id, "-o", out, code=5).stdout
    result = ask(home, "export", "--project", "shop", "-o", out, code=5)
    assert [one["title"] for one in result["conversations"]] == ["Sound"]


def test_a_task_that_an_import_would_leave_out_is_told_of_beforehand(home, out):
    session = home.session("Scheduled")
    task = {"sessionId": session.id, "record": {}, "unknown": 1}
    home.storage("schedule", 1, {"tasks": {"task": task}})
    warnings = ask(home, "purge", session.id, "--export", out)["warnings"]
    assert "task_not_imported" in codes(warnings)


def test_an_export_of_one_that_is_in_the_trash_is_done_only_in_part(home, out):
    here, purged = home.session("Here"), home.session("Purged")
    run(home, "purge", purged.id, "--apply")
    assert ask(home, "export", here.id, purged.id, "-o", out, code=5)["in_trash"] == [purged.id]


def test_a_file_that_is_only_mentioned_is_exported_too(home, other, out):
    image = home.image("mentioned.png")
    session = home.session("Mentions")
    session.say(f"It is at {image.path}")
    run(home, "export", session.id, "-o", out, "--ignore-mentions")
    run(other, "import", out, "--apply")
    assert (other.path / image.path.relative_to(home.path)).read_bytes() == image.content


def test_a_file_that_appears_while_the_archive_is_written_is_not_replaced(home, out):
    class Saver(dsh_gc.Watcher):
        def scanned(self, done, total):
            if list(out.parent.glob("*.tmp")):
                write(out, b"the user's own")

    request = dsh_gc.Purge(ids=[(session := home.session("Moves")).id], export=out)
    with pytest.raises(dsh_gc.Error) as caught:
        dsh_gc.apply(home.path, purge=request, watcher=Saver())
    assert (caught.value.code, session.log.exists()) == ("export_not_written", True)
    assert {one.name: one.read_bytes() for one in out.parent.iterdir()} == {
        out.name: b"the user's own"
    }


def test_members_are_named_as_in_a_home(home, out):
    session = home.session("Named")
    spill = session.spill()
    run(home, "export", session.id, "-o", out)
    names = {path.relative_to(home.path).as_posix() for path in (session.log, spill)}
    assert members(out).keys() == {*names, "manifest.json"}


@pytest.mark.parametrize("name", ["notes.bak", "session.jsonl.1", "copy"])
def test_a_backup_is_left_out_with_what_only_it_refers_to(home, out, name):
    session, image = home.session("Redacted"), home.image("removed.png")
    before = home.session("Before", image)
    write(
        session.folder / name, before.log.read_bytes() if name == "copy" else image.digest.encode()
    )
    before.delete()
    assert codes(ask(home, "export", session.id, "-o", out)["warnings"]) == ["backup_left_out"]
    assert len(members(out)) == 2


def test_a_damaged_backup_stops_only_an_export_that_packs_it(home, out):
    session = home.session("Sound")
    write(session.folder / "session.v4.jsonl.zstd.bak", session.log.read_bytes() * 2 + b"junk junk")
    run(home, "purge", session.id, "--export", out, code=3)
    run(home, "export", session.id, "-o", out)


@posix_only
def test_attachments_that_are_links_to_elsewhere_are_exported(home, other, out, tmp_path):
    uploads = home.image("a.png"), home.file("a.txt")
    session = home.session("Linked", *uploads)
    uploads[1].object.unlink()
    for one in uploads:
        one.path.symlink_to(one.path.rename(tmp_path / one.digest))
    run(home, "export", session.id, "-o", out), run(other, "import", out, "--apply")
    for one in uploads:
        assert (other.path / one.path.relative_to(home.path)).read_bytes() == one.content


def test_a_record_of_the_old_cache_is_no_entry_of_an_archive(home, registered, out):
    run(home, "export", registered.id, "-o", out)
    (packed,) = json.loads(members(out)["manifest.json"])["conversations"]
    kinds = ["archived", "feedback", "pinned", "task", "workspace"]
    assert sorted(entry["kind"] for entry in packed["entries"]) == kinds


def test_an_export_has_one_file_less_than_an_import_takes(home, out, monkeypatch):
    """The manifest is a member too."""
    session = home.session("Two files", home.image("a.png"))
    monkeypatch.setattr("dsh_gc.planning.export.MOST_MEMBERS", 2)
    assert ask(home, "export", session.id, "-o", out, code=2)["code"] == "export_too_large"
