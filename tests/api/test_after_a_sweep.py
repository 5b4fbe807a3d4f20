"""What becomes of the trash of a sweep: it is undone, put back or expired."""

import pytest

from dsh_gc.sample.builder import write
from tests.support import (
    ask,
    files,
    next_tick,
    remove,
    run,
    snapshot,
    sweep,
    swept,
)


def test_undo_restores_bytes_modes_and_hard_links(home, session):
    live = home.file("live.txt")
    session.say("Here", live)
    home.file("unused name.txt", live.content)
    orphan = home.file("季度 报告.txt")
    home.file("again.txt", orphan.content)
    home.image("orphan.png")
    orphan.path.parent.chmod(0o750)
    before, mode = snapshot(home), orphan.path.parent.stat().st_mode

    assert len(swept(home)) == 5
    assert ask(home, "undo")["restored"]["files"] == 5
    assert snapshot(home) == before
    assert orphan.path.parent.stat().st_mode == mode
    assert ask(home, "trash", "list")["runs"] == []


def test_the_trash_goes_when_its_time_is_up(home, session, wait):
    home.image("orphan.png")
    first = sweep(home, "--keep", "2d")["run"]
    wait(days=1)
    assert sweep(home)["expired_runs"] == []
    wait(days=1, minutes=1)
    assert [run["run"] for run in ask(home, "sweep")["to_expire"]] == [first]
    assert sweep(home)["expired_runs"] == [first]
    assert {name.split("/")[2] for name in files(home, own=True).keys() - files(home)} == {
        "clock.json",
        "receipts",
    }


def test_keep_0_frees_at_once(home, session):
    orphan = home.image("orphan.png")
    receipt = sweep(home, "--keep", "0")
    assert (receipt["freed"]["bytes"], receipt["trashed"]["files"]) == (len(orphan.content), 0)
    assert "nothing to undo" in run(home, "undo").output


def test_expiring_one_link_does_not_hold_up_the_others(home, session, wait):
    file = home.file("sent.txt")
    home.file("unused.txt", file.content)
    holder = home.session("Deleted later", file)
    sweep(home)
    holder.delete()
    wait(days=8)
    next_tick()
    assert swept(home) == {file.path, file.object}


@pytest.mark.parametrize("command", ["sweep", "trash empty"])
def test_what_is_referenced_again_comes_back_before_the_trash_goes(
    home, session, tmp_path, wait, command
):
    image, file = home.image("in the spill.png"), home.file("a.txt")
    binned = home.session("In the system's bin", file)
    binned.spill(f'[Image: "{image.path}"'.encode())
    before, folder = snapshot(home), binned.folder
    binned.move(tmp_path / "bin")
    assert len(swept(home)) == 5  # with its cache record
    binned.move(folder)
    wait(days=8)
    assert len(ask(home, *command.split())["to_put_back"]) == 5
    assert ask(home, *command.split(), "--apply")["restored"]["files"] == 5
    assert snapshot(home) == before


def test_putting_back_happens_even_under_a_refusal(home, session):
    image = home.image("orphan.png")
    sweep(home)
    session.say("Again", image)
    write(home.session("Damaged").log, b"\0" * 100 + b"junk")
    assert "Put back" in sweep(home, code=3)["error"]
    assert image.path.exists()


def test_undo_never_overwrites(home, session):
    same, other = home.image("same.png"), home.image("other.png")
    sweep(home)
    home.image("same.png")
    write(other.path, b"somebody's edit")
    assert [f["path"] for f in ask(home, "undo", code=5)["failures"]] == [str(other.path)]
    assert (same.path.read_bytes(), other.path.read_bytes()) == (same.content, b"somebody's edit")
    remove(other.path)
    ask(home, "undo")
    assert other.path.read_bytes() == other.content


def test_undo_takes_the_latest_run_or_the_one_named(home, session):
    images, runs = [], []
    for number in range(3):
        images.append(home.image(f"{number}.png"))
        runs.append(sweep(home)["run"])
    run(home, "undo")
    run(home, "undo", runs[0][-4:])
    assert [image.path.exists() for image in images] == [True, False, True]
    assert "trash list" in run(home, "undo", "../..", code=2).stderr


def test_a_home_moves_with_its_trash(home, session, tmp_path):
    home.file("orphan.txt")
    before = snapshot(home)
    sweep(home)
    moved = home.path.rename(tmp_path / "新 laptop")
    run(moved, "undo")
    assert snapshot(moved) == before


def test_each_volume_has_its_own_trash(home, session, other_volume):
    deleted = home.session("Deleted")
    spill = deleted.spill(root=other_volume)
    deleted.delete()
    inode = spill.stat().st_ino
    sweep(home, "--spill-root", other_volume)
    assert [path.stat().st_ino for path in other_volume.glob(".dsh-gc-trash/*/*")] == [inode]
    run(home, "undo")
    assert list(other_volume.iterdir()) == [spill.parent]
    assert spill.stat().st_ino == inode
