"""Stand-ins for what DSH writes after 0.2.1, made from its source. No such DSH has been run."""

import json
from hashlib import sha256

import pytest

from dsh_gc.sample.builder import line, write
from tests.support import ask, codes, purged, run, selected, stored


def task(target):
    involved = [target["sessionId"]] if "sessionId" in target else []
    return {"target": target, "involvedSessionIds": involved, "record": {}, "status": "active"}


def test_tasks_of_version_2_protect_their_session_and_go_with_it(home):
    scheduled, plain = home.session("Scheduled"), home.session("Plain")
    home.register([scheduled, plain], archived=[scheduled, plain])
    tasks = {
        "aimed": task({"kind": "session", "sessionId": scheduled.id}),
        "free": task({"kind": "new"}),
    }
    home.storage("schedule", 2, {"tasks": tasks})
    assert selected(home, "--archived") == {"Plain"}
    assert ask(home, "purge", scheduled.id, "--apply")["warnings"] == []
    assert list(stored(home, "schedule")["tables"]["tasks"]) == ["free"]
    run(home, "undo")
    assert stored(home, "schedule")["tables"]["tasks"] == tasks


def test_a_task_of_version_2_is_not_imported_into_version_1(home, other, tmp_path):
    session = home.session("Scheduled")
    home.storage(
        "schedule", 2, {"tasks": {"t": task({"kind": "session", "sessionId": session.id})}}
    )
    run(home, "export", session.id, "-o", tmp_path / "a.zip")
    other.session("Was here")
    other.storage("schedule", 1, {"tasks": {}})
    done = ask(other, "import", tmp_path / "a.zip", "--apply")
    assert "task_not_imported" in codes(done["warnings"])
    assert stored(other, "schedule")["tables"]["tasks"] == {}


def cached(home, descriptor):
    name = sha256(line(descriptor).strip()).hexdigest()
    return write(home.path / "cache/attachments/request-images" / name[:2] / name, b"pixels")


def test_a_cached_image_of_version_7_goes_with_its_conversation(home):
    home.session("Stays")
    doomed = home.session("Doomed", image := home.image("a.png"))
    ladder = {"webpQualities": [85, 75, 60], "webpEffort": 0, "jpegQualities": [85, 75, 60]}
    descriptor = {
        "transformVersion": "request-image-v7",
        "attachmentId": f"sha256:{image.digest}",
        "targetWidth": 1708,
        "targetHeight": 961,
        "maxImageBytes": 33_554_432,
        "imageTargetBytes": 2_097_152,
        "resize": {"minShrinkFactor": 1.1, "byteHeadroom": 0.95},
        "encoding": {**ladder, "order": ["alpha:webp", "opaque:jpeg"], "colourspace": "srgb"},
    }
    known = cached(home, descriptor)
    cached(home, descriptor | {"transformVersion": "request-image-v99"})
    assert "variants_without_source" in json.dumps(ask(home, "purge", doomed.id))
    assert purged(home, doomed.id) == {doomed.log, image.path, known}


@pytest.mark.parametrize("header", [{}, {"origin": "side"}], ids=["fork", "side"])
def test_a_purge_names_a_fork_that_has_no_parent(home, header):
    source = home.session("Source", image := home.image("a.png"))
    home.session("Fork", seed=source.events, **header)
    home.session("Fork of another", seed=home.session("Another").events)
    said = run(home, "purge", source.id).stdout
    assert ('"Fork"' in said, "copy" in said, "Fork of another" in said) == (True, True, False)
    assert image.path not in purged(home, source.id)


def test_a_side_fork_with_a_parent_stays_and_is_named(home):
    source = home.session("Source")
    home.session("Side", seed=source.events, parentSession=source.id, origin="side")
    assert '"Side"' in run(home, "purge", source.id).stdout
    assert purged(home, source.id) == {source.log}
