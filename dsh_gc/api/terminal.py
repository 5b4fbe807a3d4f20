"""What a command that we offer has to know of the terminal that it will be pasted in."""

import glob
import os
import shutil
import sys
from contextlib import suppress
from functools import cache

from dsh_gc.base.filesystem import absolute
from dsh_gc.base.paths import plain
from dsh_gc.base.shells import Shell
from dsh_gc.dsh.home import resolve_home
from dsh_gc.model.answers.installation import copies_folder

_SHELLS = {
    "cmd": Shell.CMD,
    "fish": Shell.FISH,
    **dict.fromkeys(("powershell", "pwsh"), Shell.POWERSHELL),
    **dict.fromkeys(("bash", "dash", "sh", "zsh"), Shell.POSIX),
}


@cache
def users_shell() -> Shell:
    """The nearest one above this process. Launchers may stand in between."""
    import psutil

    with suppress(psutil.Error, OSError):
        for parent in psutil.Process().parents()[:4]:
            if shell := _SHELLS.get(parent.name().lower().removesuffix(".exe")):
                return shell
    return Shell.WINDOWS if sys.platform == "win32" else Shell.POSIX


def program() -> list[str]:
    """The words that start this dsh-gc. A download or a virtual environment is seldom on PATH."""
    is_frozen = getattr(sys, "frozen", False)
    if is_frozen and sys.platform == "win32" and len(sys.argv) == 1:
        return [r".\dsh-gc"]  # a double click: the next shell is unknown
    script = sys.executable if is_frozen else _script()
    found = shutil.which("dsh-gc") or ""
    if os.path.isabs(found) and (not script or os.path.samefile(found, script)):
        return ["dsh-gc"]
    return [script] if script else [sys.executable, "-m", "dsh_gc"]


def _script() -> str | None:
    """The one that started this process. On Windows its name may come without `.exe`."""
    path = os.path.abspath(sys.argv[0])
    scripts = (one for one in (path, f"{path}.exe") if os.path.isfile(one))
    return next((one for one in scripts if os.path.basename(one).startswith("dsh-gc")), None)


def is_default_home(home: str) -> bool:
    """Here, and in a terminal where DSH_HOME is not set."""
    user = os.path.expanduser("~")
    return resolve_home(None, user) == home == resolve_home(os.environ.get("DSH_HOME"), user)


def spelled_in_full(path: str) -> str:
    return plain(absolute(os.path.expanduser(path)))


def has_plugin(home: str) -> bool:
    """In any profile, by `plugin install` or as a package."""
    packages = os.path.join("profiles", "*", "node_modules", "dsh-gc")
    return os.path.isdir(copies_folder(home)) or bool(glob.glob(packages, root_dir=home))
