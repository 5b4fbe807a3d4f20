"""The host that is a running DSH, asked through the plugin.

The worst interleaving: we mark, and only the doomed conversation's log names image X. The user
sends X in another. DSH finds the object in place, and is about to log it when we delete it for
good. So before every mark, `flush` has the plugin wait for the saves under way, say what is
stored and not yet logged, and then flush every log. Wherever the save falls, X is spared:

- Before the first mark: X is a root, or in a flushed log, and the plan leaves it.
- Between that mark and our rename: the save changed the inode, so we do not rename. If it fell
  between that check and the rename, the second mark finds X as above, and puts it back.
- After our rename: DSH finds no object and writes a new one. Only the trash's copy is deleted.
- Across our rename: DSH's own last step fails, so it rejects the message and logs nothing.

A fork takes references with no save at all. So `close` forbids new children of the doomed, and
gives up if one has appeared since the last `flush`. A fork from before that is in the mark.
`close` gives up over a new prompt too, since no preview showed it.
"""

import os
import re
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Protocol

from dsh_gc.base.errors import BusyError, RefusedError
from dsh_gc.base.filesystem import absolute, resolved
from dsh_gc.base.messages import Message
from dsh_gc.dsh.host import LiveSide
from dsh_gc.dsh.host.processes import start_of
from dsh_gc.dsh.host.running import find_others
from dsh_gc.dsh.host.stopped import StoppedHost, Writer, require_unchanged
from dsh_gc.dsh.names import session_id
from dsh_gc.dsh.storages.files import list_cache_records, read_cache_record
from dsh_gc.model.home.host import Activity, Membership, Running, StorageEntry, by_storage
from dsh_gc.model.home.live import DshPart, Live, LiveDsh, LiveRoots
from dsh_gc.model.home.memory import Memory
from dsh_gc.model.home.places import Places
from dsh_gc.model.home.references import Attached

# A session that DSH is opening has its lease for a moment before DSH lists it, or locks it. And a
# tool that it is starting has DSH's own command line for a moment.
_PAUSES = (0.05, 0.2, 0.5)
_DIGEST = re.compile("(?:sha256:)?([0-9a-f]{64})")  # no other id names a file of the store


class Plugin(Protocol):
    def ask(self, call: str, **arguments: object) -> Any:
        """Raises OSError if DSH fails at it, or has gone."""


def describe_dsh(facts: Mapping[str, Any]) -> LiveDsh:
    """From the plugin's words."""
    roots = (found := facts["roots"]) and LiveRoots(
        profile=found["profile"],
        sessions=absolute(found["sessions"]),
        compresses=found["compresses"],
        store=absolute(found["store"]),
        spill=found["spill"] and absolute(found["spill"]),
        storages={unit: absolute(path) for unit, path in found["storages"].items()},
        expressions=found["expressions"],
    )
    since = start_of(facts["pid"]) or 1
    return LiveDsh(facts["pid"], since, roots, frozenset(map(DshPart, facts["lacks"])))


class LiveHost(StoppedHost, LiveSide):
    """DSH writes a storage's file before it changes its memory, so reading is as when stopped."""

    def __init__(self, writer: Writer, plugin: Plugin, dsh: LiveDsh, memory: Memory) -> None:
        super().__init__(writer)
        self.roots, self._plugin, self._dsh = dsh.roots, plugin, dsh
        units = dsh.roots.storages if dsh.roots else {}
        self._units = {_spelling(path): unit for unit, path in units.items()}
        self._memory = memory
        self._closed: set[str] = set()
        self._last: Live | None = None

    def running(self, places: Places) -> Running | None:
        if not self.roots:  # then there is no telling which storages it would overwrite
            return Running(Message("dsh_process", pid=self._dsh.pid), self._dsh.since)
        for pause in (0, *_PAUSES):
            time.sleep(pause)
            if not (other := find_others(places, self._dsh.pid, set(self._plugin.ask("open")))):
                break
        return other

    def memory(self) -> Memory:
        return self._memory

    def flush(self) -> Live:
        answer = self._plugin.ask("flush")
        ids = ((_DIGEST.fullmatch(one["attachmentId"]), one) for one in answer["unsent"])
        unsent = (Attached(id[1], one["name"], one["isImage"]) for id, one in ids if id)
        busy, opened, dsh = frozenset(answer["busy"]), frozenset(answer["open"]), self._dsh
        self._last = Live(dsh.since, frozenset(unsent), busy, answer["prompts"], dsh.lacks, opened)
        return self._last

    def activity(self, pids: Iterable[int]) -> Activity:
        found, since = super().activity(pids), self._dsh.since
        return found._replace(first_dsh=min(found.first_dsh or since, since))

    def close(self, ids: Collection[str], prompts: Mapping[str, int]) -> set[str]:
        answer = self._plugin.ask(
            "close", ids=sorted(ids), prompts=prompts, mayClose=self.may_close
        )
        if any(map(answer.get, ("hasNewChildren", "hasNewPrompts", "isOpen"))):
            raise RefusedError(Message("family_has_grown"))
        self._closed.update(ids)
        return set(answer["wereOpen"])

    def announce(self, places: Places, ids: Collection[str]) -> None:
        files = list_cache_records(places.storages, ids)
        for id in sorted(ids):  # one at a time, since a record can be large
            record = next(filter(None, map(read_cache_record, files.get(id, ()))), None)
            self._plugin.ask("remember", id=id, record=record)
        if ids:
            self._plugin.ask("announce", ids=sorted(ids))

    def hide(self, ids: Collection[str]) -> None:
        if ids:
            self._plugin.ask("announce", ids=sorted(ids), areGone=True)

    @contextmanager
    def lease(self, folder: str) -> Iterator[None]:
        if (id := session_id(os.path.basename(folder))) not in self._closed:
            self._close_if_idle(id)
        with ExitStack() as held:
            for pause in (*_PAUSES, None):
                try:
                    held.enter_context(super().lease(folder))
                    break
                except BlockingIOError:
                    if pause is None:
                        raise
                    time.sleep(pause)
            yield

    def _close_if_idle(self, id: str) -> None:
        """No preview has warned of this closing, so it must stop no turn."""
        live = self._last or self.flush()
        if id in live.busy:
            raise BusyError(Message("turn_is_running", id=id))
        self.close([id], live.to_watch({id: {id}}, is_final=False))

    def remove(self, entries: Sequence[StorageEntry], leaving: Iterable[str]) -> None:
        sessions = {entry.session for entry in entries}.union(leaving)
        for path, some in by_storage(entries):
            if unit := self._units.get(_spelling(path)):
                require_unchanged(path, some, sessions)
                self._plugin.ask("remove", unit=unit, entries=list(map(_as_json, some)))
            else:
                super().remove(some, sessions)

    def amend(self, before: Sequence[StorageEntry], after: Sequence[StorageEntry]) -> None:
        if unit := self._units.get(_spelling(path := before[0].storage)):
            require_unchanged(path, before, {entry.session for entry in before})
            self._plugin.ask("amend", unit=unit, entries=list(map(_as_json, after)))
        else:
            super().amend(before, after)

    def add(self, entries: Sequence[StorageEntry]) -> dict[str, Message | OSError]:
        ours = [entry for entry in entries if _spelling(entry.storage) in self._units]
        others = [entry for entry in entries if _spelling(entry.storage) not in self._units]
        return super().add(others) | self.restore(ours)

    def restore(self, entries: Sequence[StorageEntry]) -> dict[str, Message | OSError]:
        failures: dict[str, Message | OSError] = {}
        for path, some in by_storage(entries):
            if unit := self._units.get(_spelling(path)):
                try:
                    self._plugin.ask("restore", unit=unit, entries=list(map(_as_json, some)))
                except OSError as error:
                    failures[path] = error
            else:
                failures |= super().restore(some)
        return failures

    def regroup(self, edit: Membership) -> Message | None:
        if _spelling(edit.storage) not in self._units:
            return super().regroup(edit)
        ids, entries = sorted(edit.sessions), list(map(_as_json, edit.entries))
        self._plugin.ask("regroup", ids=ids, entries=entries, make=edit.make, drop=edit.drop)
        return None


def _spelling(path: str) -> str:
    return os.path.normcase(resolved(path))


def _as_json(entry: StorageEntry) -> dict[str, object]:
    return {key: getattr(entry, key) for key in ("session", "place", "position", "key", "value")}
