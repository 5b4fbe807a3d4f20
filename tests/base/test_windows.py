"""What only Windows does."""

import os
import subprocess
from pathlib import Path

import pytest

from dsh_gc.sample.builder import HomeBuilder
from tests.support import ask, run, sweep, swept, windows_only

pytestmark = windows_only


def test_deleting_one_read_only_link_leaves_the_others_read_only(home):
    live = home.file("live.txt")
    home.session("Stays", live)
    unused = home.file("unused.txt", live.content)
    with pytest.raises(PermissionError):
        unused.path.unlink()
    assert swept(home, "--keep", "0") == {unused.path}
    assert not os.access(live.path, os.W_OK)


def test_paths_may_pass_260_characters(tmp_path):
    home = HomeBuilder(Path("\\\\?\\" + str(tmp_path / "home")))
    session = home.session("Deep", image := home.image("a.png"), cwd="D:\\" + "项目" * 30)
    orphan = home.file("长" * 80 + ".txt")
    assert len(str(session.log)) > 300
    done = sweep(tmp_path / "home")
    assert done["trashed"]["files"] == 2
    run(tmp_path / "home", "purge", session.id, "--apply", "--keep", "0")
    run(tmp_path / "home", "undo", done["run"])
    assert [path.exists() for path in (session.log, image.path, orphan.path)] == [
        False,
        False,
        True,
    ]
    assert "\\\\?\\" not in ask(tmp_path / "home", "usage", code=3)["home"]


def test_a_file_held_for_a_moment_is_retried_and_one_held_for_long_is_reported(home, monkeypatch):
    home.session("Stays")
    image = home.image("scanned.png")
    with image.path.open("rb") as held:
        assert [one["path"] for one in sweep(home, code=5)["failures"]] == [str(image.path)]
        monkeypatch.setattr("time.sleep", lambda seconds: held.close())
        assert swept(home) == {image.path}


def test_a_junction_is_followed_and_a_dangling_one_is_refused(home, tmp_path):
    home.session("Stays")
    session = home.session("Behind a junction", home.image("a.png"))
    orphan = home.image("orphan.png")
    session.move(tmp_path / "elsewhere/a")
    junction = home.path / "bin"
    subprocess.run(
        ["cmd", "/c", "mklink", "/J", junction, tmp_path / "elsewhere"],
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    if not (junction / "a").exists():
        pytest.skip("this file system has no junctions")
    assert swept(home) == {orphan.path}
    (tmp_path / "elsewhere").rename(tmp_path / "unplugged")
    sweep(home, code=3)
