"""Build a dsh-gc that needs no Python, for the system that this runs on.

`python tools/build_standalone.py DEST` leaves the folder DEST/dsh-gc, with the program in it.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click
from systems import PROJECT, download_name, this_system


@click.command(help=__doc__)
@click.argument("dest", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--pack", is_flag=True, help="Also write the download.")
def main(dest: Path, pack: bool) -> None:
    folder = build(dest)
    click.echo(_packed(folder) if pack else folder)


def build(dest: Path) -> Path:
    folder = dest / "dsh-gc"
    if folder.exists() and not (folder / "_internal/dsh_gc").is_dir():
        raise click.UsageError(f"{folder} exists, and is no earlier build. Name another DEST.")
    with tempfile.TemporaryDirectory() as work:
        options = ["--noconfirm", "--log-level=ERROR", f"--distpath={dest}", f"--workpath={work}"]
        command = [sys.executable, "-m", "PyInstaller", *options, f"{PROJECT}/tools/dsh-gc.spec"]
        if code := subprocess.call(command, env=os.environ | {"PYINSTALLER_CONFIG_DIR": work}):
            sys.exit(code)
    shutil.copy(PROJECT / "LICENSE", folder)
    return folder


def _packed(folder: Path) -> str:
    """A tar keeps the right to execute, and Windows opens a zip."""
    name, _, suffix = download_name(this_system()).partition(".")
    form = "zip" if suffix == "zip" else "gztar"
    return shutil.make_archive(str(folder.with_name(name)), form, folder.parent, folder.name)


if __name__ == "__main__":
    main()
