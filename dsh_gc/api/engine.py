"""The process that does the plugin's jobs, and whether it may stay for another."""

import gc
import sys
from contextlib import suppress

import psutil

from dsh_gc.base import version
from dsh_gc.base.files import File
from dsh_gc.base.filesystem import describe
from dsh_gc.mark.building import new_graph
from dsh_gc.model import margins
from dsh_gc.model.home.memory import Memory
from dsh_gc.scan.index import deletions

_MOST_HEAPS = -8  # glibc's M_ARENA_MAX


class Engine:
    def __init__(self) -> None:
        self.memory = Memory()
        self._program, self._deletions = _program(), deletions()
        _tell_glibc("mallopt", _MOST_HEAPS, 1)  # a thread's own heap could not be trimmed

    def can_rest(self) -> bool:
        """After a job. Only the end of a process surely clears what it has seen."""
        if self.memory.must_end or self.is_outdated():
            return False
        gc.collect()
        _tell_glibc("malloc_trim", 0)  # or it would keep the room of the last decoded images
        return psutil.Process().memory_info().rss <= margins.IDLE_MEMORY

    def is_outdated(self) -> bool:
        """It would load new modules beside old ones, or remember what another has deleted."""
        return _program() != self._program or deletions() != self._deletions


def prepare() -> None:
    """Load what every mark needs, in a process that has time to spare."""
    new_graph()


def _tell_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):  # as with another C library
            import ctypes

            getattr(ctypes.CDLL(None), name)(*arguments)


def _program() -> list[File]:
    files = []
    for path in (sys.executable, version.__file__):
        with suppress(OSError):
            files.append(describe(path, follow=True))
    return files
