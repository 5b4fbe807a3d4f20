"""The real DSH judges conversations that were brought back, moved or revived."""

import json
from types import SimpleNamespace

import pytest

from dsh_gc.sample.builder import write
from tests.real_dsh.runtime import boot, check
from tests.real_dsh.turns import completes_a_turn, image_path, turn, upload
from tests.real_dsh.web import serve
from tests.support import ask, codes, events, offloads, remove, run

pytestmark = pytest.mark.real_dsh


def sends_images(home, real, id):
    """How many images DSH sent in a turn that it completed."""
    with boot(home, cwd=real.workspace) as runtime:
        runtime.harness.resume_session(id)
        assert turn(runtime, id) == "completed"
        return runtime.model.uploads


@pytest.fixture
def laptop(tmp_path):
    (tmp_path / "laptop/home/sessions").mkdir(parents=True)
    return tmp_path / "laptop/home"


def test_one_of_three_that_share_an_image_comes_back_and_outlives_the_trash(real):
    ids = [real.id(label) for label in ("images", "shares-image", "archived")]
    everyone = check(real.path)["sessions"].keys()
    run(real, "purge", *ids, "--apply")
    assert not image_path(real, "shared.png").exists()
    run(real, "undo", "--session", real.id("archived"))
    for _ in range(2):
        verdict = check(real.path)
        assert (verdict["errors"], verdict["sessions"].keys()) == ([], everyone - set(ids[:2]))
        assert verdict["registry"]["archived"] == [real.id("archived")]
        run(real, "trash", "empty", "--apply")
    assert completes_a_turn(real, "archived")


@pytest.mark.parametrize("compression", ["zstd", "none"])
def test_a_conversation_goes_on_in_another_home_after_it_was_purged_for_good(
    real, laptop, tmp_path, compression
):
    id, archive = real.id("archived"), tmp_path / "user/old.zip"
    run(real, "purge", id, "--export", archive, "--keep", "0", "--apply")
    config = {"root": str(laptop / "sessions"), "compression": compression}
    write(
        laptop / "cordis.patch.yml",
        json.dumps([{"id": "session-persistence-jsonl", "config": config}]).encode(),
    )
    run(laptop, "import", archive, "--apply")
    verdict = check(laptop)
    assert (verdict["errors"], verdict["sessions"].keys()) == ([], {id, real.id("archived-child")})
    assert id in verdict["registry"]["workspaces"][0]["sessions"]
    assert verdict["registry"]["archived"] == [id]
    assert sends_images(laptop, real, id) == 2


def test_an_import_into_its_own_home_and_its_undo_leave_the_registry_valid(real, tmp_path):
    before = check(real.path)
    run(real, "purge", "--archived", "--export", tmp_path / "old.zip", "--keep", "0", "--apply")
    without = check(real.path)
    run(real, "import", tmp_path / "old.zip", "--apply")
    assert check(real.path) == before
    run(real, "undo")
    assert check(real.path) == without != before


def test_a_conversation_goes_on_from_dshs_own_export(real, laptop, tmp_path):
    id = real.id("archived")
    with serve(real.path, tmp_path / "temp") as dsh:
        content = dsh.get(f"/api/session.export?sessionId={id}&includeDescendants=true")
    run(laptop, "import", write(tmp_path / "dsh-session.zip", content), "--apply")
    again = ask(real, "import", tmp_path / "dsh-session.zip", "--apply")
    assert codes(again["skipped"]) == ["already_imported"]
    verdict = check(laptop)
    assert (verdict["errors"], verdict["sessions"].keys()) == ([], {id, real.id("archived-child")})
    assert len(verdict["sessions"][id]["files"]) == 1
    assert sends_images(laptop, real, id) == 2


def test_a_revived_conversation_and_its_fork_go_on_with_their_other_images(real):
    remove(image_path(real, "diagram.png"))  # which a tool read, before the fork
    assert not completes_a_turn(real, "tools")
    revived = ask(real, "check", "--drop-lost", "--apply")["revived"]
    assert {one["id"] for one in revived} == {real.id("tools"), real.id("user-fork")}
    (real.path / "llm-deepseek/files-v3.json").unlink()  # so that what is sent is uploaded again
    assert [sends_images(real.path, real, real.id(one)) for one in ("tools", "user-fork")] == [0, 1]
    assert ask(real, "check", "--drop-lost", "--apply")["revived"] == []
    run(real, "undo", code=5)
    assert completes_a_turn(real, "tools")


def test_an_undone_revival_can_be_repaired_instead(real, tmp_path):
    away = image_path(real, "small.png").rename(tmp_path / "user/small.png")
    run(real, "check", "--drop-lost", "--apply")
    assert [error for error in check(real.path)["errors"] if "image sha256" not in error] == []
    run(real, "undo")
    run(real, "check", "--repair", "--from", away)
    (real.path / "llm-deepseek/files-v3.json").unlink()
    assert sends_images(real.path, real, real.id("images")) == 3


def test_a_compacted_conversation_is_revived(real):
    id = real.id("long")
    with boot(real.path, cwd=real.workspace) as runtime:
        runtime.harness.resume_session(id)
        for _ in range(3):
            assert turn(runtime, id) == "completed"
        runtime.call("compact", id=id)
        assert turn(runtime, id, upload(runtime, "late.png")) == "completed"
    remove(image_path(real, "late.png"))
    log = SimpleNamespace(log=next(real.folder("long").glob("*.zstd")))
    run(real, "check", "--drop-lost", "--apply")
    with_image = [
        e["seq"]
        for e in events(log)
        if e["type"] == "user/message" and "attachmentId" in json.dumps(e)
    ]
    assert (len(with_image), offloads(log)) == (2, [[{"seq": with_image[1], "imageIndexes": [0]}]])
    assert completes_a_turn(real, "long")
