"""Keeping the record of the files that wait only for the trash."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from dsh_gc.base.filesystem import describe
from dsh_gc.execute import disk
from dsh_gc.journal.runs import read_deferred
from dsh_gc.model.runs.deferred import Deferred, deferral_key, deferred_path, encode_deferred


def record_deferrals(home: str, files: Mapping[str, Sequence[str]]) -> None:
    """As they are after the run, since removing one name of a file changes all its others."""
    deferred = {}
    for path, ids in files.items():
        with suppress(OSError):
            deferred[deferral_key(describe(path))] = list(ids)
    _write(home, deferred)


def end_deferrals(home: str, restored: Iterable[str]) -> None:
    back = set(restored)
    _write(home, {key: ids for key, ids in read_deferred(home).items() if back.isdisjoint(ids)})


def _write(home: str, deferred: Deferred) -> None:
    """The old record goes first: one that is out of date could take a file too soon."""
    if deferred != read_deferred(home):
        with suppress(OSError):
            if os.path.lexists(path := deferred_path(home)):
                disk.delete_file(path)
            if deferred:
                disk.write_atomically(path, [encode_deferred(deferred)])
