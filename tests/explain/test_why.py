import pytest

from dsh_gc.sample.builder import write
from tests.support import ask, offered, paste, remove, run, sweep

pytestmark = pytest.mark.portable


@pytest.fixture
def image(home):
    image = home.image("Secret 截图.png")
    parent = home.session("Parent", id="parent-1")
    parent.subagent("Helper", image, id="helper-1")
    parent.spill(f"see {image.path}".encode())
    return image


def test_every_way_of_naming_a_file_shows_each_chain(home, image, tmp_path):
    local = write(tmp_path / "renamed.png", image.content)
    short_path = f"attachments/v1/objects/{image.digest[:2]}/{image.digest[:12]}"
    for query in (
        image.digest[:6],
        f"sha256:{image.digest}",
        "secret 截图.PNG",
        image.path,
        short_path,
        local,
    ):
        output = run(home, "why", query).stdout
        assert "is in use" in output
        assert 'attached   "Parent" (parent-1) > subagent "Helper" (helper-1)' in output
        assert 'mentioned  "Parent" (parent-1) > long tool output spill/session-' in output
        assert "dsh-gc purge parent-1 --keep 0" in output


def test_a_short_spill_name_is_taken_as_printed(home, image):
    printed = run(home, "why", image.digest).stdout.partition("long tool output ")[2].split()[0]
    assert [one["kind"] for one in ask(home, "why", printed)["files"]] == ["spill"]


def test_a_file_that_nobody_keeps_is_young_garbage_trashed_and_then_gone(home, image, tmp_path):
    orphan = home.image("orphan.png")
    local = write(tmp_path / "orphan.png", orphan.content)
    assert "too recent to sweep until tomorrow" in run(home, "why", local).stdout
    assert "garbage" in run(home, "why", local, "--grace", "0").stdout
    sweep(home)
    assert "in the trash until" in run(home, "why", local).stdout
    run(home, "trash", "empty", "--apply")
    assert "Nothing in" in run(home, "why", local).stdout
    run(home, "why", orphan.digest[:12], code=2)


def test_a_resized_upload_is_found_by_name_and_said_to_be(home, image, tmp_path):
    local = write(tmp_path / "Secret 截图.png", b"the original, before DSH resized it")
    assert ask(home, "why", local)["matched_only_by_name"]


def test_a_missing_file_shows_whom_it_breaks(home, image):
    remove(image.path)
    (file,) = ask(home, "why", image.digest[:8])["files"]
    assert (file["state"], [hold["holder"]["id"] for hold in file["held_by"]]) == (
        "missing",
        ["helper-1"],
    )


def test_a_session_lists_what_it_holds_and_shares(home, image):
    home.session("Other", image, home.file("own.txt"), id="session-other-1")
    (session,) = ask(home, "why", "other-1")["sessions"]
    holds = {one["name"]: {root["id"] for root in one["shared_with"]} for one in session["holds"]}
    assert holds == {"own.txt": set(), "Secret 截图.png": {"parent-1", "helper-1"}}
    assert "only here" in run(home, "why", "session-other-1").stdout


def test_a_trashed_session_is_told_from_a_live_one(home):
    home.session("Stays")
    session = home.session("Purged", home.image("own.png"))
    session.subagent("Child")
    assert [one["state"] for one in ask(home, "why", session.id)["sessions"]] == ["listed"]
    name = ask(home, "purge", session.id, "--apply")["run"]
    (answer,) = ask(home, "why", session.id)["sessions"]
    assert (answer["state"], answer["trash"]["run"], len(answer["subagents"])) == (
        "in_trash",
        name,
        1,
    )
    assert [one["name"] for one in answer["holds"]] == ["own.png"]
    paste(offered(run(home, "why", session.id).stdout, "undo"))
    assert session.log.exists()
