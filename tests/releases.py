"""The earlier releases, out of the repository's history, as programs to run."""

import io
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

FIRST, SECOND = "5140969", "908d100"  # journal formats 1 and 2

# Dies without any clean-up, after so many renames.
_RUN = """
import os, sys
from dsh_gc import cli
assert os.path.dirname(cli.__file__).startswith(os.getcwd())
left, rename = int(sys.argv[1]), os.rename
def counted(*paths):
    global left
    rename(*paths)
    if (left := left - 1) == 0:
        os._exit(9)
os.rename = counted
cli.cli(sys.argv[2:])
"""


def unpacked(commit, folder):
    """A function that runs a command of that release, and gives its output."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    command = ["git", "archive", commit, "dsh_gc"]
    archive = subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")

    def run(home, *words, killed_after=0):
        arguments = map(str, [killed_after, *words, "--home", getattr(home, "path", home)])
        command = [sys.executable, "-c", _RUN, *arguments]
        result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
        assert result.returncode == (9 if killed_after else 0), result
        return result.stdout

    return run
