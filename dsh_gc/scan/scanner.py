"""The findings of many files: from the index where it holds, by reading where not."""

import os
import time
from collections.abc import Callable, Container, Iterable
from functools import cached_property, partial

from dsh_gc.base.files import File, Identity
from dsh_gc.dsh.logs.sessions import LOCK_NAME
from dsh_gc.dsh.names import generation
from dsh_gc.model.answers.hits import Searched
from dsh_gc.model.home.memory import Index, IndexRecord, Placement, Reading, Stamp
from dsh_gc.model.home.nodes import Findings
from dsh_gc.model.settings import Settings
from dsh_gc.model.watcher import Watcher
from dsh_gc.scan import index
from dsh_gc.scan.decoding.reader import Task, attempt
from dsh_gc.scan.pool import work_on

_NOTHING = Findings()


class Scanner:
    def __init__(
        self,
        settings: Settings,
        stored: Container[str],
        watcher: Watcher,
        meanwhile: Callable[[], object],
        known: Index | None = None,
    ) -> None:
        """Unless it is given the whole index, it loads the parts that it comes to need."""
        self._settings, self._stored = settings, stored
        self._watcher, self._meanwhile = watcher, meanwhile
        self._now, self._deletions = time.time_ns(), index.deletions()
        self.known = Index({}) if known is None else known
        self._records = dict(self.known.records)
        self._parts = set[int]() if known is None else None
        self._read_now: dict[str, Stamp] = {}
        self.searched: dict[File, Searched] = {}  # as in `Survey`
        self.grown = set[str]()  # the logs that were longer when read than when listed

    def scan(self, files: Iterable[File], *, spills: bool = False) -> dict[str, Findings | OSError]:
        by_path = {file.path: file for file in files}
        if self._parts is not None and (parts := set(map(index.part_of, by_path)) - self._parts):
            self._records = index.load(self._settings.home, parts).records | self._records
            self._parts |= parts
        results: dict[str, Findings | OSError] = {}
        unread: dict[tuple[Identity, str], list[Stamp]] = {}
        for path, file in by_path.items():
            if file.size == 0 and path.endswith(LOCK_NAME):
                results[path] = _NOTHING
                continue
            log = by_path.get(path + "-wal")
            stamp = (file, log) if log else (file,)
            record = self._records.get(path) or (None if spills else self._follow(file))
            if record and stamp in (record.stamp, self._read_now.get(path)):
                results[path] = record.reading.findings
            else:  # hard links are read once, unless their names make them read differently
                key = (file.identity, path if log else os.path.basename(path))
                unread.setdefault(key, []).append(stamp)
        if unread:
            results |= self._read({stamps[0][0].path: stamps for stamps in unread.values()}, spills)
        return results

    def as_known(self, file: File) -> File:
        """An equal value, which takes no memory of its own if the index has it."""
        record = self._records.get(file.path)
        return record.stamp[0] if record and record.stamp[:1] == (file,) else file

    def _follow(self, file: File) -> IndexRecord | None:
        """A log keeps its inode and both times when its folder goes to the trash, or comes back."""
        name = os.path.basename(file.path)
        record = self._by_status.get(file[1:]) if generation(name) is not None else None
        if not record or os.path.basename(record.stamp[0].path) != name:
            return None
        self._records[file.path] = record._replace(stamp=(file,))
        return self._records[file.path]

    @cached_property
    def _by_status(self) -> dict[tuple[object, ...], IndexRecord]:
        logs = (one for one in self.known.records.values() if one.reading.length)
        return {one.stamp[0][1:]: one for one in logs if len(one.stamp) == 1 and one.stamp[0].inode}

    def _read(self, unread: dict[str, list[Stamp]], spills: bool) -> dict[str, Findings | OSError]:
        tasks = []
        for path, stamps in unread.items():
            record = self._records.get(path)
            earlier = record.reading if record and record.reading.reusable else None
            tasks.append(Task(path, stamps[0][0].size, spills, earlier))
        results: dict[str, Findings | OSError] = {}
        done, total = 0, sum(task.size for task in tasks)
        efforts, jobs = [(one, one.effort) for one in tasks], self._settings.jobs
        for task, (reading, searched) in work_on(self._work(), efforts, jobs, self._meanwhile):
            for stamp in unread[task.path]:
                path = stamp[0].path
                if isinstance(reading, OSError):
                    results[path] = reading
                    self._records.pop(path, None)  # its title may have been erased since
                else:
                    results[path] = reading.findings
                    self._read_now[path] = stamp
                    if reading.length > stamp[0].size:
                        self.grown.add(path)
                    is_final = index.can_vouch(stamp, self._now)
                    self._records[path] = IndexRecord(stamp if is_final else (), reading)
                if searched:
                    self.searched[stamp[0]] = searched
            done += task.size
            self._watcher.scanned(done, total)
        return results

    def _work(self) -> Callable[[Task], tuple[Reading | OSError, Searched | None]]:
        if not (secret := self._settings.secret):
            return partial(_only_read, stored=self._stored)
        from dsh_gc.scan.lookups.texts import read_and_search
        from dsh_gc.scan.lookups.wanted import wanted_for

        return partial(read_and_search, wanted_for(secret), stored=self._stored)

    def save(self, paths: Container[str], placement: Placement) -> Index:
        """Remember these files only: the records of others hold titles that should be gone."""
        records = {p: e for p, e in self._records.items() if p in paths and e.reading.reusable}
        if secret := self._settings.secret:
            from dsh_gc.model.secrets import shows

            records = {p: e for p, e in records.items() if not shows(e.reading.findings, secret)}
        remembered = Index(records, placement)
        if remembered != self.known or not records:
            index.save(self._settings.home, remembered, self._deletions)
        return remembered


def _only_read(task: Task, stored: Container[str]) -> tuple[Reading | OSError, None]:
    return attempt(task, stored), None
