"""The real DSH writes the home, and judges it afterwards."""

import shutil
import time

import pytest

import dsh_gc
from tests.real_dsh.runtime import REGISTRY, boot, check
from tests.real_dsh.script import png
from tests.real_dsh.turns import completes_a_turn, image_path, turn, upload
from tests.support import NOW, OWN, At, ask, files, remove, run, snapshot, sweep, swept

pytestmark = pytest.mark.real_dsh


def others(real, *labels):
    return real.truth["sessions"].keys() - {real.id(label) for label in labels}


def test_after_a_sweep_dsh_resumes_a_session_with_images_and_completes_a_turn(real):
    deleted = ("archived", "tools", "files")
    for label in deleted:
        shutil.rmtree(real.folder(label))
    cache = real.path / "storages/session_projcache/sessions"
    records = {cache / f"{real.id(label)}.json" for label in deleted}
    assert swept(real) == records | real.stored() - real.stored(others(real, *deleted))
    assert check(real.path)["errors"] == []
    assert completes_a_turn(real, "images")


def test_a_running_dsh_is_seen_with_or_without_a_lease_and_is_not_disturbed(real):
    with boot(real.path, cwd=real.workspace) as runtime:
        assert ask(real, "mark")["dsh_running"]["since"]
        runtime.harness.resume_session(real.id("archived"))
        before = snapshot(real.path / "sessions"), snapshot(real.path / "attachments")
        with pytest.MonkeyPatch.context() as patch:  # as if it were embedded under another name
            patch.setattr("dsh_gc.dsh.host.running._dsh_processes", lambda homes: ())
            for command in (
                "purge --archived --apply",
                "sweep --keep 0 --apply",
                "trash empty --apply",
            ):
                run(real, *command.split(), code=4)
        assert (snapshot(real.path / "sessions"), snapshot(real.path / "attachments")) == before
        assert {path.name for path in (real.path / OWN).iterdir()} == {"clock.json", "receipts"}
        assert turn(runtime, real.id("archived")) == "completed"
    assert ask(real, "mark")["dsh_running"] is None


@pytest.mark.parametrize("point", ["before", "planned", "journalled", "moved", "marked again"])
def test_an_orphan_that_dsh_uploads_again_during_a_sweep_survives_it(real, point):
    time.sleep(1.1)  # so that the copy is older than DSH, whose start is known to the second
    id, blocks = real.id("images"), []
    with boot(real.path, cwd=real.workspace) as runtime:
        runtime.harness.resume_session(id)
        watcher = At(point, lambda: blocks.append(upload(runtime, "orphan.png")))
        watcher.reached("before")
        assert dsh_gc.apply(real.path, NOW, watcher=watcher).trashed_files >= 3
        sweep(real)  # the upload is still only in DSH's memory
        assert turn(runtime, id, *blocks) == "completed"
        dsh_gc.apply(real.path, NOW)
        assert turn(runtime, id) == "completed"
    assert image_path(real, "orphan.png").exists()
    assert check(real.path)["errors"] == []


def test_a_lost_image_fails_every_turn_until_check_repairs_it(real, tmp_path):
    lost = shutil.move(image_path(real, "small.png"), tmp_path / "user/holiday.png")
    assert not completes_a_turn(real, "images")
    assert '"What is in this photo?"' in run(real, "check", code=1).stdout
    run(real, "check", "--repair", "--from", lost.parent)
    assert completes_a_turn(real, "images")


@pytest.mark.parametrize("source", ["trash", "link", "zip"])
def test_dsh_accepts_the_home_after_each_kind_of_repair(real, tmp_path, source):
    flags = []
    if source == "trash":
        folders = {real.folder(label): tmp_path / label for label in ("images", "files")}
        for folder, away in folders.items():
            folder.rename(away)
        sweep(real)
        for folder, away in folders.items():
            away.rename(folder)
    elif source == "link":
        remove(next(real.path.glob("attachments/v1/files/*/*/季度*")))
    else:
        flags = [
            "--read-data",
            "--from",
            shutil.make_archive(tmp_path / "backup", "zip", real.path / "attachments"),
        ]
        image_path(real, "big.png").chmod(0o600)
        image_path(real, "big.png").write_bytes(png("something else"))
    assert check(real.path)["errors"]
    run(real, "check", "--repair", *flags)
    assert check(real.path)["errors"] == []


def test_purging_the_archived_takes_exactly_what_only_they_held_and_undo_merges(real):
    labels = ("archived", "archived-child")
    ids, rest = {real.id(label) for label in labels}, others(real, *labels)
    before = set(files(real).values())
    run(real, "purge", "--archived", "--apply")
    gone = before - set(files(real).values())
    assert {path for path in gone if not any(id in str(path) for id in ids)} == real.stored(
        ids
    ) - real.stored(rest)
    assert image_path(real, "shared.png").exists()
    for name, path in files(real.path / "storages").items():
        assert not any(id in name or id.encode() in path.read_bytes() for id in ids)
    verdict = check(real.path)
    assert (verdict["errors"], verdict["sessions"].keys(), verdict["registry"]["archived"]) == (
        [],
        rest,
        [],
    )

    with boot(real.path, [REGISTRY], real.workspace) as runtime:
        assert turn(runtime, "session-new") == "completed"
        runtime.call(
            "register",
            path=str(real.workspace),
            sessions=["session-new"],
            archive=[real.id("long")],
        )
    run(real, "undo")
    verdict = check(real.path)
    assert (verdict["errors"], verdict["sessions"].keys()) == ([], rest | ids | {"session-new"})
    assert set(verdict["registry"]["archived"]) == {real.id("archived"), real.id("long")}
    assert {real.id("archived"), "session-new"} <= set(
        verdict["registry"]["workspaces"][0]["sessions"]
    )


def test_purging_a_forks_parent_leaves_the_fork_whole(real):
    run(real, "purge", real.id("tools"), "--apply", "--keep", "0")
    assert swept(real).isdisjoint(needed := real.stored([real.id("user-fork")]))
    assert all(path.exists() for path in needed)
    assert any("spill" in path.parts for path in needed)
    assert completes_a_turn(real, "user-fork")


def test_a_file_that_dsh_wrote_and_edited_goes_with_the_last_session_that_has_it(real):
    dockerfile = real.workspace / "Dockerfile"
    for label in ("tools", "user-fork"):
        assert len(ask(real, "purge", real.id(label), "--written-files")["skipped"]) == 1
    run(real, "purge", real.id("tools"), real.id("user-fork"), "--written-files", "--apply")
    assert not dockerfile.exists()
    run(real, "undo")
    assert "USER app" in dockerfile.read_text()


def test_keep_0_leaves_no_trace_in_what_dsh_wrote(real, tmp_path):
    secret = image_path(real, "archived-big.png").read_bytes()
    run(real, "mark")
    run(real, "purge", "--archived", "--apply", "--keep", "0")
    for path in files(tmp_path, own=True).values():
        content = path.read_bytes()
        assert content != secret
        assert b"Review this old material" not in content
        assert b"Describe archived-child" not in content
