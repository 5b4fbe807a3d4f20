"""The trash gives up nothing that a conversation needs and the home does not have whole."""

import gzip
import io
import shutil
import tarfile
import zipfile

import pytest

from dsh_gc.sample.builder import frame, write
from tests.archives import zipped
from tests.support import (
    OWN,
    ask,
    codes,
    corrupt,
    damage,
    decoded,
    files,
    listed,
    offloads,
    remove,
    run,
    sweep,
    trashed,
)


@pytest.fixture(params=["empty", "expire", "purge"])
def dispose(request, home, wait):
    """Each way in which trash goes for good. Gives the codes of what it spared."""

    def dispose(spares):
        if request.param == "empty":
            return codes(ask(home, "trash", "empty", "--apply", code=5 * spares)["spared"])
        wait(days=8)
        command = ["sweep"] if request.param == "expire" else ["purge", "--title", "none such"]
        return codes(ask(home, *command, "--apply")["spared"])

    return dispose


@pytest.mark.parametrize("is_cut", [False, True], ids=["same size", "cut short"])
@pytest.mark.parametrize("name", ["a.png", "a.txt"])
def test_a_corrupt_file_at_its_place_is_no_copy(home, session, dispose, name, is_cut):
    store = home.image if name.endswith("png") else home.file
    store(name)
    sweep(home)
    session.say("Again", upload := store(name))
    corrupt(upload.object, is_cut)
    assert set(dispose(spares=True)) == {"only_sound_copy"}
    run(home, "check", "--read-data", "--repair")
    assert upload.path.read_bytes() == upload.content


def test_a_sound_file_at_its_place_lets_the_copy_go(home, session, dispose):
    home.image("a.png")
    sweep(home)
    session.say("Again", image := home.image("a.png"))
    assert (dispose(spares=False), trashed(home)) == ([], [])
    assert image.path.read_bytes() == image.content


def test_what_only_another_conversation_in_the_trash_needs_is_spared_too(home, session):
    home.image("a.png")
    first = sweep(home)["run"]
    doomed = home.session("Doomed", image := home.image("a.png"))
    corrupt(image.path)
    second = ask(home, "purge", doomed.id, "--apply")["run"]
    run(home, "trash", "empty", first, "--apply")
    run(home, "undo", second)
    run(home, "check", "--read-data", "--repair")
    assert image.path.read_bytes() == image.content


def test_the_last_sound_bytes_are_not_swept_for_being_of_another_kind(home, session):
    """A file and an image with one digest are two objects, and either repairs the other."""
    image = home.image("a.png")
    session.say("Look", image)
    home.file("a.png", image.content)
    corrupt(image.path)
    sweep(home, "--keep", "0")
    run(home, "check", "--read-data", "--repair")
    assert image.path.read_bytes() == image.content


def test_a_stuck_subagent_of_a_conversation_that_is_back_stays(home, session, dispose):
    head = home.session("Head")
    child = head.subagent("Child", image := home.image("child.png"))
    name = ask(home, "purge", head.id, "--apply")["run"]
    write(child.folder / "in the way", b"")
    run(home, "undo", code=5)
    shutil.rmtree(child.folder)
    dispose(spares=True)
    run(home, "undo", name)
    assert (child.log.exists(), image.path.exists()) == (True, True)


def test_a_subagent_that_was_purged_by_itself_does_go(home, session, dispose):
    run(home, "purge", session.subagent("Child").id, "--apply")
    assert (dispose(spares=False), trashed(home)) == ([], [])


@pytest.mark.parametrize("how", ["frame", "header", "seq"])
def test_the_sound_copy_of_a_log_that_is_damaged_now_stays(home, session, wait, how):
    doomed = home.session("Doomed")
    sound = doomed.log.read_bytes()
    name = ask(home, "purge", doomed.id, "--apply")["run"]
    write(doomed.log, sound)  # as from a backup
    damage(doomed, how)
    wait(days=8)
    run(home, "purge", home.session("Another").id, "--apply")
    assert codes(ask(home, "trash", "empty", "--apply", code=5)["spared"]) == ["only_sound_log"]
    run(home, "purge", doomed.id, "--apply")
    run(home, "undo", name)
    assert doomed.log.read_bytes() == sound


def test_a_stale_copy_in_another_project_does_not_speak_for_the_conversation(home):
    stale = home.session("Scratch", cwd="/drafts", days_ago=90, log_name="session.v3.jsonl.zstd")
    live = home.session("Checkout", id=stale.id)
    for selector in (["--project", "drafts"], ["--title", "Scratch"], ["--older-than", "30d"]):
        run(home, "purge", *selector, "--apply")
    assert (live.log.exists(), listed(home)) == (True, ["Checkout"])


@pytest.mark.parametrize("place", ["exports", "plugin-data/other/backups"])
@pytest.mark.parametrize("flags", [["--repair"], ["--drop-lost", "--apply"]], ids=lambda f: f[0])
def test_an_image_in_an_archive_in_the_home_is_not_lost(home, archive, place, flags):
    session = home.session("Has it", image := home.image("a.png"))
    run(home, "export", session.id, "-o", archive)
    write(home.path / place / archive.name, archive.read_bytes())
    remove(image.path)
    log = session.log.read_bytes()
    run(home, "check", *flags)
    assert (image.path.read_bytes(), session.log.read_bytes()) == (image.content, log)


def test_a_stale_copy_does_not_speak_for_a_log_whose_end_is_hidden(home):
    stale = home.session("Scratch", cwd="/drafts", days_ago=5)
    live = damage(home.session("Checkout", id=stale.id, days_ago=9))
    run(home, "purge", "--project", "drafts", "--keep", "0", "--apply")
    assert live.log.exists()


@pytest.mark.parametrize("left", ["damaged", "only a header"])
def test_the_sound_copy_outlasts_the_purge_of_the_damaged_one(home, session, wait, left):
    (doomed := home.session("Doomed")).append(("newer/event", {}))
    sound, header = doomed.log.read_bytes(), decoded(doomed.log).splitlines(keepends=True)[0]
    name = ask(home, "purge", doomed.id, "--apply")["run"]
    write(doomed.log, sound + b"junk" * 9 if left == "damaged" else frame(header))
    wait(days=8)
    run(home, "purge", doomed.id, "--apply")
    sweep(home)
    run(home, "undo", name)
    assert doomed.log.read_bytes() == sound


@pytest.mark.parametrize("packing", ["zip in a tar", "zip in a zip", "gzip"])
def test_an_image_in_a_nested_archive_is_not_given_up(home, archive, packing):
    session = home.session("Has it", image := home.image("a.png"))
    run(home, "export", session.id, "-o", archive)
    (folder := home.path / "backups").mkdir()
    if packing == "zip in a tar":
        with tarfile.open(folder / "all.tar.gz", "w:gz") as tar:
            tar.add(archive, archive.name)
    elif packing == "zip in a zip":
        zipped(folder / "all.zip", {"a.zip": b"PK\3\4 one", "s.bak": archive.read_bytes()}, 0)
        write(folder / "all.zip", (folder / "all.zip").read_bytes().replace(b" one", b" two", 1))
    else:
        write(folder / "s.zip.gz", gzip.compress(archive.read_bytes()))
    remove(image.path)
    run(home, "check", "--drop-lost", "--apply")
    assert (image.path.read_bytes(), offloads(session)) == (image.content, [])


@pytest.mark.parametrize("spoil", [remove, corrupt])
def test_a_session_in_the_trash_stays_while_it_has_what_another_lacks(home, dispose, spoil):
    home.session("Lacks it", image := home.image("a.png"))
    doomed = home.session("Doomed")
    zipped(doomed.folder / "pictures.zip", {"a.png": image.content})
    spoil(image.path)
    run(home, "purge", doomed.id, "--apply")
    assert dispose(spares=True) == ["has_lost_attachment"]
    run(home, "check", "--read-data", "--repair")
    assert (dispose(spares=False), trashed(home)) == ([], [])
    assert image.path.read_bytes() == image.content


@pytest.mark.parametrize("is_purged_again", [False, True])
def test_a_folder_in_the_trash_stays_for_another_copy_of_its_session(
    home, session, is_purged_again
):
    doomed = home.session("Doomed", image := home.image("a.png"))
    zipped(doomed.folder / "pictures.zip", {"a.png": image.content})
    remove(image.path)
    log = doomed.log.read_bytes()
    first = ask(home, "purge", doomed.id, "--apply")["run"]
    write(doomed.log, log)  # as by a tool that syncs
    run(home, "trash", "empty", "--session", doomed.id, "--apply", code=5)
    if is_purged_again:
        second = ask(home, "purge", doomed.id, "--apply")["run"]
        run(home, "trash", "empty", first, "--apply", code=5)
        run(home, "undo", second)
    run(home, "check", "--repair")
    assert image.path.read_bytes() == image.content


def test_a_member_past_a_limit_hides_no_copy_after_it(home, archive):
    home.session("Has it", image := home.image("a.png"))
    wide = bytearray(frame(b"{}\n"))
    wide[5] = (28 - 10) << 3  # a window of 256 MiB
    zipped(archive, {"dump.sql.zst": bytes(wide), "a.png": image.content})
    remove(image.path)
    run(home, "check", "--repair", "--from", archive)
    assert image.path.read_bytes() == image.content


def test_an_inner_zip_with_an_impossible_offset_hides_no_copy_after_it(home, archive):
    home.session("Has it", image := home.image("a.png"))
    inner = io.BytesIO()
    with zipfile.ZipFile(inner, "w") as damaged:
        damaged.writestr("a", b"a")
        damaged.filelist[0].header_offset = 2**63
    zipped(home.path / "backup.zip", {"in.zip": inner.getvalue(), "a.png": image.content})
    remove(image.path)
    run(home, "check", "--repair")
    assert image.path.read_bytes() == image.content


def test_two_copies_that_are_named_together_do_not_spare_each_other(home, session):
    doomed = home.session("Doomed", image := home.image("a.png"))
    remove(image.path)
    log = doomed.log.read_bytes()
    for _ in range(2):
        write(doomed.log, log)
        zipped(doomed.folder / "pictures.zip", {"a.png": image.content})
        run(home, "purge", doomed.id, "--apply")
    run(home, "trash", "empty", "--session", doomed.id, "--apply")
    assert trashed(home) == []


@pytest.mark.parametrize("are_named", [False, True])
def test_one_that_is_spared_keeps_what_it_needs_of_another(home, are_named):
    first, second = home.image("first.png"), home.image("second.png")
    home.session("Live", second)
    holder, middle = home.session("Holder"), home.session("Middle", first)
    for session, image in [(holder, first), (middle, second)]:
        zipped(session.folder / "pictures.zip", {"a.png": image.content})
        remove(image.path)
    runs = [ask(home, "purge", one.id, "--apply")["run"] for one in (holder, middle)]
    named = ["--session", holder.id, "--session", middle.id] if are_named else []
    run(home, "trash", "empty", *named, "--apply", code=5)
    run(home, "undo", runs[1])
    run(home, "check", "--repair")
    assert [one.path.read_bytes() for one in (first, second)] == [first.content, second.content]


def test_under_damage_a_sweeps_trash_loses_only_what_no_log_can_need(home, session):
    orphan, dead = home.image("orphan.png"), home.session("Deleted by hand")
    second = home.image("second.png")
    dead.delete(by_hand=True)
    sweep(home)
    damage(session)
    answer = ask(home, "trash", "empty", "--apply", code=5)
    assert codes(answer["spared"]) == ["damage_may_need_it"]
    left = {path.read_bytes() for path in files(home.path / OWN / "trash").values()}
    assert left == {orphan.content, second.content}


def test_under_damage_a_run_with_only_logs_expires_whole(home, session):
    name = ask(home, "purge", home.session("Only a log").id, "--apply")["run"]
    damage(session)
    assert ask(home, "trash", "empty", "--apply")["expired_runs"] == [name]


def test_long_output_that_differs_from_the_file_in_its_place_stays(home, session):
    purged = home.session("Purged")
    spill = purged.spill(b"ours")
    run(home, "purge", purged.id, "--apply")
    write(spill, b"other bytes")
    session.say(f"It is in {spill}")
    assert codes(ask(home, "trash", "empty", "--apply", code=5)["spared"]) == ["copy_differs"]


def test_one_conversation_takes_its_own_name_of_a_shared_file_and_nothing_else(home, session):
    mine = home.file("mine.txt")
    theirs, image = home.file("theirs.txt", mine.content), home.image("shared.png")
    home.variant(image)
    one, other = home.session("One", mine, image), home.session("Other", theirs, image)
    run(home, "purge", one.id, other.id, "--apply")
    run(home, "trash", "empty", "--session", one.id, "--apply")
    run(home, "undo", "--session", other.id)
    assert [path.exists() for path in (mine.path, theirs.path, image.path)] == [False, True, True]
