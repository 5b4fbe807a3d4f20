"""Telling DSH's processes from others, and which home each may use."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, takewhile

import psutil

from dsh_gc.base.filesystem import read_file
from dsh_gc.base.paths import ancestor
from dsh_gc.dsh.home import resolve_home
from dsh_gc.dsh.known import desktop_homes

_PROGRAM = re.compile(
    r"dsh(\.exe|\.[cm]?js)?|(dsh[-_ ]?(desktop|next\b)|deepseek[-_ ]?harness).*", re.I
)
_LAUNCHER = re.compile(rf"{_PROGRAM.pattern}|bin\.[jt]s", re.I)
_PROFILE = re.compile(r"(?!\d+$)\w[\w-]*")  # a workflow's worker is given a number
_INTERPRETER = re.compile(r"(node|nodejs|bun|deno|electron|tsx)([-_.@]?v?[0-9.]*)(\.exe)?", re.I)
_PACKAGE = re.compile(r"@deepseek-ai[\\/+]dsh([\\/@]|$)|deepseek-harness[\\/]apps[\\/]")
_SCRIPT = re.compile(r"[^-].*\.[cm]?[jt]s")
# A desktop shell can have any name, so any program with DSH's script counts, unless it only looks.
_VIEWER = re.compile(
    r"(g?vim?|nvim|nano|emacs.*|code|cursor|notepad.*|subl.*|less|more|cat|bat|head|tail"
    r"|e?grep|rg|git)(\.exe)?",
    re.I,
)
# Where an Electron application has its packages, from the folder of its executable.
_BUNDLED = [
    f"{resources}/{app}/node_modules/@deepseek-ai/dsh"
    for resources in ("resources", "../Resources")
    for app in ("app", "app.asar.unpacked")
]


def dsh_processes() -> Iterator[psutil.Process]:
    """Of any home."""
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.pid != os.getpid() and is_dsh_command(process.cmdline(), process):
                yield process


def is_dsh_command(command: list[str], process: psutil.Process | None = None) -> bool:
    names = [re.split(r"[\\/]", word)[-1] for word in command[:8]]
    if not names or _VIEWER.fullmatch(names[0]):
        return False
    is_interpreted = _INTERPRETER.fullmatch(names[0]) is not None
    if any(map(_PROGRAM.fullmatch, names if is_interpreted else names[:1])):
        return True
    scripts = [word for word in command[1:] if _SCRIPT.fullmatch(word)]
    if any(map(_PACKAGE.search, command if is_interpreted else scripts)):
        return True
    return process is not None and (
        any(_is_in_dsh(script, process) for script in scripts[:4]) or _bundles_dsh(command[0])
    )


def _is_in_dsh(script: str, process: psutil.Process) -> bool:
    """A source checkout can be in any folder, but its package has DSH's name."""
    try:
        path = os.path.realpath(os.path.join(process.cwd(), script))
    except psutil.AccessDenied:
        path = script
    for level in (1, 2, 3):
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            manifest = json.loads(read_file(os.path.join(ancestor(path, level), "package.json")))
            return bool(manifest["name"] == "@deepseek-ai/dsh")
    return script.replace("\\", "/").endswith("apps/cli/src/bin.ts")


def _bundles_dsh(program: str) -> bool:
    folder = os.path.dirname(program)
    return os.path.isabs(folder) and any(
        os.path.isdir(os.path.join(folder, package)) for package in _BUNDLED
    )


def possible_homes(process: psutil.Process) -> list[str]:
    try:
        environment, cwd = process.environ(), process.cwd()
    except psutil.AccessDenied:
        if process.username() != psutil.Process().username():
            raise
        environment, cwd = dict(os.environ), ""  # ours, but elevated: assume it is set up as we are
    user_folder = environment.get("USERPROFILE" if os.name == "nt" else "HOME")
    home = resolve_home(environment.get("DSH_HOME"), user_folder or os.path.expanduser("~"), cwd)
    # A desktop shell chooses its home once it has started, which its environment does not show.
    program = re.split(r"[\\/]", "".join(process.cmdline()[:1]))[-1]
    is_plain = re.fullmatch(r"(dsh|node|nodejs|bun|deno|tsx)[-_.@v0-9]*(exe)?|.*-sdk-.*", program)
    return [home] if is_plain else [home, *desktop_homes()]


def kin_of(pid: int) -> set[int]:
    """A DSH, what launched it, and the workers that it or its desktop shell has started."""
    kin = {pid}
    with suppress(psutil.Error, OSError):
        top = psutil.Process(pid)
        kin.update(one.pid for one in top.parents())
        kin.update(_workers(top))
        if (shell := top.parent()) and is_dsh_command(shell.cmdline(), shell):
            kin.update(_workers(shell))
    return kin


def _workers(parent: psutil.Process) -> Iterator[int]:
    """An agent, or DSH's terminal, can also start a whole second DSH."""
    for child in parent.children(recursive=True):
        with suppress(psutil.Error, OSError):
            if not boots_a_profile(child.cmdline()):
                yield child.pid


def boots_a_profile(command: list[str]) -> bool:
    """As `dsh web` and `dsh --profile web` do. What follows `--` is a worker's own command."""
    words = takewhile(lambda word: word != "--", command)
    return any(
        word.partition("=")[0] == "--profile"
        or (_LAUNCHER.fullmatch(re.split(r"[\\/]", before)[-1]) and _PROFILE.fullmatch(word))
        for before, word in pairwise(words)
    )


def start_of(pid: int) -> int | None:
    """None if there is no such process. One that we may not look at has always been there."""
    try:
        return int(psutil.Process(pid).create_time() * 1e9)
    except (psutil.NoSuchProcess, OverflowError):
        return None
    except (psutil.Error, OSError):
        return 1
