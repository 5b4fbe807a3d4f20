# PyInstaller's recipe. It builds one folder: one file would unpack itself at every start.
# ruff: noqa: F821
import os
import sys
from pathlib import Path

sys.path.insert(0, SPECPATH)
import bundled

PROJECT = Path(SPECPATH).parent
FILES = [path for path in (PROJECT / "dsh_gc").rglob("*") if "__pycache__" not in path.parts]
LOCALES = ("root", "en", "zh")  # of Babel's thousand
UNUSED = """
    _curses _ssl asyncio pygments readline ssl tkinter unittest
    PIL._avif PIL._imagingcms PIL._imagingft PIL._imagingtk zstandard._cffi zstandard.backend_cffi
"""
# Windows has the first three since version 10, and Node itself needs the last.
OF_THE_SYSTEM = ("api-ms-win-", "bcryptprimitives", "ucrtbase", "libgcc_s")

needed = bundled.needed(PROJECT / "pyproject.toml")
analysis = Analysis(
    [str(PROJECT / "dsh_gc/__main__.py")],
    pathex=[str(PROJECT)],
    # The source goes in too, since an index is only valid for the source that wrote it.
    datas=[(str(path), str(path.parent.relative_to(PROJECT))) for path in FILES if path.is_file()],
    excludes=[*UNUSED.split(), *bundled.modules_of_others(needed)],
)

# npm's packages cannot hold links. Each leads from where a library is looked for to where its wheel
# has it, so the library takes the link's place.
files = [*analysis.binaries, *analysis.datas]
places = {
    os.path.normpath(os.path.join(os.path.dirname(name), target)): name
    for name, target, kind in files
    if kind == "SYMLINK"
}
files = [
    (places.get(name, name), source, kind)
    for name, source, kind in files
    if kind != "SYMLINK"
    and not name.lower().startswith(OF_THE_SYSTEM)
    and ("locale-data" not in name or Path(name).stem in LOCALES)
]
libraries = [Path(source) for _, source, kind in files if kind in ("BINARY", "EXTENSION")]

program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="dsh-gc")
folder = COLLECT(program, files, name="dsh-gc", strip=os.name != "nt")
Path(folder.name, "THIRD-PARTY.txt").write_text(bundled.licences(needed, libraries), "utf-8")
