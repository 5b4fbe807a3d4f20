"""Build a dsh-gc that needs no Python, for the system that this runs on.

`python tools/build_standalone.py DEST` leaves the folder DEST/dsh-gc, with the program in it.
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click

PROJECT = Path(__file__).resolve().parents[1]
_SYSTEMS = {"win32": "windows", "darwin": "macos"}
_MACHINES = {"amd64": "x64", "x86_64": "x64", "aarch64": "arm64"}


@click.command(help=__doc__)
@click.argument("dest", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--pack", is_flag=True, help="Also write the download, and its SHA-256.")
def main(dest: Path, pack: bool) -> None:
    folder = dest / "dsh-gc"
    if folder.exists() and not (folder / "_internal/dsh_gc").is_dir():
        raise click.UsageError(f"{folder} exists, and is no earlier build. Name another DEST.")
    with tempfile.TemporaryDirectory() as work:
        options = ["--noconfirm", "--log-level=WARN", f"--distpath={dest}", f"--workpath={work}"]
        command = [sys.executable, "-m", "PyInstaller", *options, f"{PROJECT}/tools/dsh-gc.spec"]
        if code := subprocess.call(command, env=os.environ | {"PYINSTALLER_CONFIG_DIR": work}):
            sys.exit(code)
    shutil.copy(PROJECT / "LICENSE", folder)
    click.echo(_packed(folder) if pack else folder)


def _packed(folder: Path) -> Path:
    """A tar keeps links and the right to execute, and Windows opens a zip."""
    machine = platform.machine().lower()
    name = f"dsh-gc-{_SYSTEMS.get(sys.platform, sys.platform)}-{_MACHINES.get(machine, machine)}"
    form = "zip" if os.name == "nt" else "gztar"
    path = Path(shutil.make_archive(str(folder.with_name(name)), form, folder.parent, folder.name))
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    path.with_name(f"{path.name}.sha256").write_bytes(f"{digest}  {path.name}\n".encode())
    return path


if __name__ == "__main__":
    main()
