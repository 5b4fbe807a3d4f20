"""Whether DSH is running on a home, and so may hold references that are in no log yet."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress

import psutil

from dsh_gc.base.codes import Code
from dsh_gc.base.messages import Message
from dsh_gc.dsh.home import resolve_home
from dsh_gc.dsh.leases import lease_holders
from dsh_gc.dsh.sessions import session_folders
from dsh_gc.model.host import Running
from dsh_gc.model.places import Places

_PROGRAM = re.compile(r"dsh(\.exe|\.[cm]?js)?|(dsh[- ]desktop|deepseek[- ]harness).*", re.I)
_INTERPRETER = re.compile(r"(node|nodejs|bun|deno|electron)(\.exe)?", re.I)
_PACKAGE = re.compile(r"@deepseek-ai[\\/+]dsh([\\/@]|$)|deepseek-harness[\\/]apps[\\/]")


def find_running(places: Places) -> Running | None:
    # A lease on Windows is named after its path, which DSH may know by either spelling.
    roots = {*places.session_roots, *map(os.path.realpath, places.session_roots)}
    folders = (folder for root in roots for folder in session_folders(root))
    holders = set(lease_holders(folders))
    starts = {}
    for pid in {*filter(None, holders), *_dsh_processes(places.home)}:
        with suppress(psutil.Error):
            starts[pid] = int(psutil.Process(pid).create_time() * 1e9)
    if starts:
        pid = min(starts, key=starts.__getitem__)
        return Running(Message(Code.DSH_PROCESS, pid=pid), starts[pid])
    if holders:
        return Running(Message(Code.DSH_LEASE), None)
    # An agent's sandbox hides the processes, but says where it came from.
    if os.environ.get("DSH_SHELL") == "1":
        ours = resolve_home(os.environ.get("DSH_HOME"), os.path.expanduser("~"))
        if _is_same_folder(ours, places.home):
            return Running(Message(Code.DSH_SHELL), None, sys.platform == "linux")
    return None


def _dsh_processes(home: str) -> Iterator[int]:
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if is_dsh_command(process.cmdline()) and _is_same_folder(_home_of(process), home):
                yield process.pid


def is_dsh_command(command: list[str]) -> bool:
    names = [re.split(r"[\\/]", word)[-1] for word in command[:8]]
    if names and _INTERPRETER.fullmatch(names[0]):
        return any(map(_PROGRAM.fullmatch, names)) or any(map(_PACKAGE.search, command))
    return bool(names and _PROGRAM.fullmatch(names[0]))


def _home_of(process: psutil.Process) -> str:
    try:
        environment, cwd = process.environ(), process.cwd()
    except psutil.AccessDenied:
        if process.username() != psutil.Process().username():
            raise
        environment, cwd = dict(os.environ), ""  # ours, but elevated: assume it is set up as we are
    user_folder = environment.get("USERPROFILE" if os.name == "nt" else "HOME")
    return resolve_home(environment.get("DSH_HOME"), user_folder or os.path.expanduser("~"), cwd)


def _is_same_folder(one: str, other: str) -> bool:
    return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))
