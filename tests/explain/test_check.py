import json
import os
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest

from dsh_gc.api import checking
from dsh_gc.sample.builder import frame, write
from tests.archives import zipped
from tests.faults import Fault, Killed
from tests.support import OWN, At, ask, files, holding, offered, paste, remove, run, snapshot, sweep


@pytest.fixture
def image(home):
    return home.image("登录.png")


@pytest.fixture
def file(home):
    return home.file("report.txt")


@pytest.fixture
def session(home, image, file):
    return home.session("Fix login", image, file)


def test_a_whole_home_is_told_that_attachments_are_not_the_cause(home, session):
    session.say(f"A mention of {'5' * 64} is never missing")
    assert "attachments are not the cause" in run(home, "check").stdout
    assert "transport failed" in run(home, "check", "--help").stdout


def test_what_is_missing_is_listed_by_title_and_name_with_a_way_forward(home, session, image, file):
    for path in (image.path, file.path, file.object):
        remove(path)
    for flags in ([], ["--repair"]):
        output = run(home, "check", *flags, code=1).stdout
        for expected in (
            '"Fix login"',
            "missing image 登录.png",
            "missing file report.txt",
            "--from PATH",
        ):
            assert expected in output
    assert 'breaks "Fix login"' in run(home, "mark").stdout


def test_an_image_that_only_a_live_spill_holds_can_be_missing(home, session):
    session.spill(f'[Image: "/x/objects/55/{"5" * 64}"; image/png'.encode())
    assert [one["holder"]["kind"] for one in ask(home, "check", code=1)["damage"]] == ["spill"]


@pytest.mark.parametrize("source", ["trash", "folder", "zip", "zip in a folder"])
def test_repair_finds_the_bytes_by_digest(home, session, image, file, tmp_path, source):
    session.record.unlink()
    before, folder = snapshot(home), session.folder
    session.move(tmp_path / "away")
    sweep(home, "--trust-roots", *["--keep", "0"] * (source != "trash"))
    session.move(folder)
    backup = tmp_path / "backup"
    write(backup / "登录.png", b"another picture of the same name")
    if source == "folder":
        write(backup / "deep/IMG_1", image.content), write(backup / "2", file.content)
    else:
        write(backup / "broken.zip", b"PK\x03\x04")
        with zipfile.ZipFile(backup / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("../../media/1", image.content), archive.writestr("2", file.content)
    flags = {"trash": [], "zip": ["--from", backup / "export.zip"]}.get(source, ["--from", backup])
    assert [one["repairable"] for one in ask(home, "check", code=1)["damage"]] == [
        source == "trash"
    ] * 2
    assert len(ask(home, "check", "--repair", *flags)["repaired"]) == 2
    assert snapshot(home) == before
    run(home, "undo")
    assert snapshot(home) == before


def test_a_lost_link_is_made_again_from_a_surviving_one(home, session, file):
    home.session("Other", home.file("other name.txt", file.content))
    remove(file.path), remove(file.object)
    run(home, "check", "--repair")
    assert file.path.read_bytes() == file.content


def test_read_data_finds_corruption_and_repair_sets_it_aside(home, session, image, file, tmp_path):
    backup = shutil.copytree(home.store, tmp_path / "backup")
    for path in (image.path, file.path):
        path.chmod(0o600)
        path.write_bytes(b"?" * path.stat().st_size)
    run(home, "check")
    assert [one["problem"] for one in ask(home, "check", "--read-data", code=1)["damage"]] == [
        "corrupt"
    ] * 2
    run(home, "check", "--read-data", "--repair", "--from", backup)
    assert (image.path.read_bytes(), file.path.read_bytes()) == (image.content, file.content)
    assert os.path.samefile(file.path, file.object)
    assert {path.read_bytes() for path in files(home.store / ".dsh-gc-corrupt").values()} == {
        b"?" * len(one.content) for one in (image, file)
    }


def test_a_name_from_a_log_never_becomes_a_path(home, file, tmp_path):
    file.block["attachment"]["name"] = "../../../../../../escaped"
    home.session("Odd", file)
    remove(file.path), remove(file.object)
    write(tmp_path / "copy", file.content)
    run(home, "check", "--repair", "--from", tmp_path / "copy", code=1)
    assert list(tmp_path.rglob("escaped")) == []


def test_from_needs_repair_and_a_place_that_exists(home, session, tmp_path):
    run(home, "check", "--from", tmp_path, code=2)
    run(home, "check", "--repair", "--from", tmp_path / "nowhere", code=2)


def test_a_repair_is_journalled_leaves_a_receipt_and_is_never_undone(
    home, session, image, tmp_path
):
    backup = shutil.move(image.path, tmp_path / "backup")
    journals = []

    def look():
        journals.extend(
            json.loads(path.read_bytes()) for path in home.path.glob(f"{OWN}/journals/*")
        )
        assert not image.path.exists()

    checking.repair(home.path, sources=[backup], watcher=At("journalled", look))
    assert [(step[0], step[3]) for one in journals for step in one["steps"]] == [
        ("create", image.digest)
    ]
    own = files(home.path / OWN)
    (receipt,) = (json.loads(own[name].read_bytes()) for name in own if name != "clock.json")
    assert (receipt["command"], receipt["added_files"]) == ("check --repair", 1)
    assert "nothing to undo" in run(home, "undo").stdout
    assert image.path.read_bytes() == image.content


def test_a_repair_goes_on_under_a_refusal_and_while_dsh_runs(home, session, image, tmp_path):
    backup = shutil.move(image.path, tmp_path / "backup")
    write(home.session("Damaged").log, b"junk")
    with holding(session):
        run(home, "check", "--repair", "--from", backup, code=1)
    assert image.path.read_bytes() == image.content


def test_a_source_that_changes_during_a_repair_is_not_published(home, session, image, tmp_path):
    backup = write(tmp_path / "backup", image.content)
    remove(image.path)
    watcher = At("journalled", lambda: write(backup, b"another picture"))
    result = checking.repair(home.path, sources=[str(backup)], watcher=watcher)
    assert [(name, why.code) for name, why in result.failures] == [("登录.png", "source_changed")]
    assert (result.repaired, list(image.path.parent.iterdir())) == ([], [])


def test_a_killed_repair_leaves_nothing_that_passes_for_an_attachment(home, session, file):
    remove(file.path)
    fault = Fault(10**9)

    def die_after_the_link():
        real = os.link
        os.link = lambda *paths: (real(*paths), setattr(fault, "step", fault.seen))

    with pytest.raises(Killed), fault.striking():
        checking.repair(home.path, watcher=At("journalled", die_after_the_link))
    assert len(list(file.path.parent.iterdir())) == 1
    assert ask(home, "mark")["in_use"]["files"] == 2
    assert "the same check --repair again" in run(home, "mark").stdout
    run(home, "check", "--repair")
    assert list(file.path.parent.iterdir()) == [file.path]


@pytest.mark.parametrize("content", [b"", b"cut short"])
def test_a_wrong_size_is_found_without_reading_data(home, session, image, file, tmp_path, content):
    backup = shutil.copytree(home.store, tmp_path / "backup")
    for path in (image.path, file.path):
        path.chmod(0o600)
        path.write_bytes(content)
    assert [one["problem"] for one in ask(home, "check", code=1)["damage"]] == ["corrupt"] * 2
    run(home, "check", "--repair", "--from", backup)
    assert (image.path.read_bytes(), file.path.read_bytes()) == (image.content, file.content)


def test_a_reference_with_the_wrong_size_is_told_from_a_corrupt_file(home):
    image = home.image("a.png")
    image.block["attachment"]["bytes"] += 1
    home.session("Edited by a plugin", image)
    answer = ask(home, "check", "--repair", code=1)
    assert ([one["problem"] for one in answer["damage"]], answer["repaired"]) == (
        ["wrong_size"],
        [],
    )


def offload(session, *positions):
    targets = [{"seq": len(session.events) - 1, "imageIndexes": list(positions)}]
    session.append(("image/offload", {"targets": targets}))


@pytest.mark.parametrize(
    ("after", "breaks"),
    [("nothing", False), ("sent again", True), ("queued again", True), ("forked before", True)],
)
def test_a_lost_image_breaks_nothing_where_it_is_offloaded(home, tmp_path, after, breaks):
    lost = home.image("lost.png")
    session = home.session("Long", home.file("a.txt"), home.image("other.png"), lost)
    if after == "forked before":
        session.fork("Fork")
    offload(session, 1)
    if after == "sent again":
        session.say("Again", lost)
    elif after == "queued again":
        session.append(("agent/inbox/spliced", {"inserted": [{"content": [lost.block]}]}))
    remove(lost.path)
    assert (
        len(ask(home, "check", code=int(breaks))["damage"])
        == len(ask(home, "mark")["missing"])
        == breaks
    )
    run(home, "check", "--repair", "--from", write(tmp_path / "copy", lost.content))
    assert lost.path.exists()


def test_the_offload_of_another_image_excuses_nothing(home):
    lost = home.image("lost.png")
    offload(home.session("Long", home.image("other.png"), lost), 0)
    remove(lost.path)
    run(home, "check", code=1)


@pytest.mark.parametrize("form", ["tar", "gztar", "bztar", "xztar", "zst"])
def test_repair_reads_a_tar_in_a_folder(home, session, image, file, tmp_path, form):
    before = snapshot(home)
    archive = Path(
        shutil.make_archive(tmp_path / "backups/old/b", form.replace("zst", "tar"), home.path)
    )
    if form == "zst":
        write(archive, frame(archive.read_bytes()))
    for path in (image.path, file.path, file.object):
        remove(path)
    assert ask(home, "check", "--repair", "--from", tmp_path / "backups")["warnings"] == []
    assert snapshot(home) == before


def test_repair_says_which_archives_it_could_not_search(home, session, image, tmp_path):
    backups = tmp_path / "backups"
    whole = Path(shutil.make_archive(tmp_path / "inner/whole", "gztar", home.path))
    write(backups / "cut.tar.gz", whole.read_bytes()[:200])
    zipped(backups / "cut inside.zip", {"cut.tar.gz": whole.read_bytes()[:200]})
    for depth in range(4):
        whole = zipped(tmp_path / f"{depth}.zip", {whole.name: whole.read_bytes()})
    whole.rename(backups / "too deep.zip")
    write(backups / "cut.zip", b"PK\x03\x04")
    write(backups / "zeroed.tar", bytes(9999))
    write(backups / "a.7z", b"7z\xbc\xaf\x27\x1c")
    write(backups / "photo.png", b"no archive")
    remove(image.path)
    warnings = ask(home, "check", "--repair", "--from", backups, code=1)["warnings"]
    assert {Path(one["path"]).name for one in warnings} == set(files(backups)) - {"photo.png"}


@pytest.mark.parametrize("flags", [[], ["--apply"]])
def test_a_sweep_that_sees_a_missing_image_points_to_check(home, session, image, flags):
    remove(image.path)
    result = run(home, "sweep", *flags)
    assert "missing attachments" in result.stderr
    paste(offered(result.stdout, "check"), code=1)


def test_an_image_and_a_file_of_one_digest_are_two_repairs_from_one_reading(
    home, tmp_path, monkeypatch
):
    images = [home.image(f"{number}.png") for number in range(6)]
    uploads = [*images, home.file("0.png", images[0].content)]
    home.session("Has them", *uploads)
    backup = tmp_path / "backup.tar.gz"
    with tarfile.open(backup, "w:gz") as archive:
        archive.add(home.store / "objects")
    for path in {path for one in uploads for path in (one.path, one.object)}:
        remove(path)
    opened, real = [], os.open

    def counting(path, *arguments, **options):
        opened.append(os.path.basename(path))
        return real(path, *arguments, **options)

    monkeypatch.setattr(os, "open", counting)
    run(home, "check", "--repair", "--from", backup)
    assert [one.path.read_bytes() for one in uploads] == [one.content for one in uploads]
    assert 0 < opened.count(backup.name) <= 3  # for its digest, to find them all, to copy them all


def test_an_original_that_dsh_re_encoded_is_explained(home, tmp_path):
    home.session("Has it", image := home.image("photo.png"))
    remove(image.path)
    original = write(tmp_path / "photo.JPG", b"\xff\xd8\xff as the camera wrote it")
    answer = ask(home, "check", "--repair", "--from", original, code=1)
    assert [one["code"] for one in answer["warnings"]] == ["re_encoded"]


def test_a_repair_sets_nothing_aside_that_is_sound(home, session):
    file = home.file("a.txt")
    session.say("Read this", file)
    remove(file.path)
    run(home, "check", "--repair")
    own = files(home.path / OWN)
    (receipt,) = (json.loads(own[name].read_bytes()) for name in own if name != "clock.json")
    assert (receipt["added_files"], file.path.exists()) == (1, True)
