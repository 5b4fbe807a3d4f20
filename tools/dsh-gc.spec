# PyInstaller's recipe. It builds one folder: one file would unpack itself at every start.
# ruff: noqa: F821
import re
import tomllib
from pathlib import Path

from PyInstaller.utils.hooks import copy_metadata

PROJECT = Path(SPECPATH).parent
FILES = [path for path in (PROJECT / "dsh_gc").rglob("*") if "__pycache__" not in path.parts]
NEEDS = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
LICENCES = [one for need in NEEDS for one in copy_metadata(re.match(r"\w+", need)[0], True)]
LOCALES = ("root", "en", "zh")  # of Babel's thousand
UNUSED = """
    _pytest numpy PIL._avif PIL._imagingft pygments pytest readline setuptools tkinter
    zstandard._cffi zstandard.backend_cffi
"""

analysis = Analysis(
    [str(PROJECT / "dsh_gc/__main__.py")],
    pathex=[str(PROJECT)],
    # The source goes in too, since an index is only valid for the source that wrote it.
    datas=[
        *((str(path), str(path.parent.relative_to(PROJECT))) for path in FILES if path.is_file()),
        *LICENCES,
    ],
    excludes=UNUSED.split(),
)
datas = [
    entry
    for entry in analysis.datas
    if "locale-data" not in entry[0] or Path(entry[0]).stem in LOCALES
]
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="dsh-gc")
COLLECT(program, analysis.binaries, datas, name="dsh-gc")
