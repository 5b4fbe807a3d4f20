"""A report or a graph replaces an earlier one whole, or not at all."""

import stat

import pytest

from tests.support import posix_only, run, spawn


@posix_only
@pytest.mark.parametrize("command", [["report"], ["graph", "-o"]])
def test_a_write_that_fails_leaves_the_earlier_one(home, tmp_path, command):
    import resource

    for number in range(30):
        home.session(f"Number {number}")
    (folder := tmp_path / "out").mkdir()
    run(home, *command, path := folder / "报告")
    before = path.read_bytes()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    result = spawn(*command, path, "--home", home.path, preexec_fn=limit)
    assert (result.returncode, b"File too large" in result.stderr) == (2, True)
    assert (list(folder.iterdir()), path.read_bytes()) == ([path], before)


@posix_only
def test_a_link_a_mode_and_a_device_are_respected(home, tmp_path):
    run(home, "report", real := tmp_path / "real.html")
    real.chmod(0o600)
    (link := tmp_path / "link.html").symlink_to(real)
    home.session("Newer")
    run(home, "report", link)
    assert (b"Newer" in real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (True, 0o600)
    assert b"Newer" in spawn("graph", "-o", "/dev/stdout", "--home", home.path).stdout
