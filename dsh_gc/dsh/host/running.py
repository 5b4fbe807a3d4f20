"""Whether DSH is running on a home, and so may hold references that are in no log yet."""

import os
import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress

import psutil

from dsh_gc.base.filesystem import is_same_folder
from dsh_gc.base.messages import Message
from dsh_gc.dsh.home import resolve_home
from dsh_gc.dsh.host.leases import lease_holders
from dsh_gc.dsh.host.processes import dsh_processes, kin_of, possible_homes, start_of
from dsh_gc.dsh.logs.sessions import session_folders
from dsh_gc.dsh.names import session_id
from dsh_gc.model.home.host import Activity, Running
from dsh_gc.model.home.places import Places


def find_running(places: Places) -> Running | None:
    """A DSH on a neighbour counts too: its uploads go to the same store."""
    return _find(places, None, ())


def find_others(places: Places, pid: int, open_sessions: Container[str]) -> Running | None:
    """The same, beside the DSH with this pid. Its launchers and helpers count by a lease alone."""
    return _find(places, pid, open_sessions)


def _find(places: Places, own_pid: int | None, own_sessions: Container[str]) -> Running | None:
    homes = [places, *places.neighbours]
    # A lease on Windows is named after its path, which DSH may know by either spelling.
    roots = {root for one in homes for root in (*one.session_roots, *one.branches)}
    roots |= set(map(os.path.realpath, roots))
    folders = (folder for root in roots for folder in session_folders(root))
    others = (one for one in folders if session_id(os.path.basename(one)) not in own_sessions)
    holders, processes = set(lease_holders(others)), set(_dsh_processes(homes))
    if own_pid:
        holders.discard(own_pid)
        processes -= kin_of(own_pid)
    if starts := _starts({*filter(None, holders), *processes}):
        pid = min(starts, key=starts.__getitem__)
        return Running(Message("dsh_process", pid=pid), starts[pid])
    if holders:
        return Running(Message("dsh_lease"), None)

    # An agent's sandbox hides the processes, but says where it came from.
    if os.environ.get("DSH_SHELL") == "1":
        agents = resolve_home(os.environ.get("DSH_HOME"), os.path.expanduser("~"))
        if any(is_same_folder(agents, one.home) for one in homes):
            return Running(Message("dsh_shell"), None, sys.platform == "linux")
    return None


def find_activity(pids: Iterable[int]) -> Activity:
    starts = _starts(process.pid for process in dsh_processes())
    is_hidden = os.environ.get("DSH_SHELL") == "1" and not starts
    return Activity(_starts(pids), min(starts.values(), default=None), is_hidden)


def _starts(pids: Iterable[int]) -> dict[int, int]:
    return {pid: start for pid in pids if (start := start_of(pid))}


def _dsh_processes(homes: list[Places]) -> Iterator[int]:
    for process in dsh_processes():
        with suppress(psutil.Error, OSError):
            theirs = possible_homes(process)
            if any(is_same_folder(home, one.home) for home in theirs for one in homes):
                yield process.pid
