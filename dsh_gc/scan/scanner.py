"""The findings of many files: from the index where it holds, by reading where not."""

import os
import time
from collections.abc import Callable, Container, Iterable
from functools import partial

from dsh_gc.base.files import File, Identity
from dsh_gc.dsh.logs.sessions import LOCK_NAME
from dsh_gc.model.home.nodes import Findings
from dsh_gc.model.secrets import shows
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
    ) -> None:
        self._settings, self._stored = settings, stored
        self._watcher, self._meanwhile = watcher, meanwhile
        self._now = time.time_ns()
        self._loaded = {} if settings.rescan else index.load(settings.home)
        self._records = dict(self._loaded)
        self._read_now: dict[str, index.Stamp] = {}

    def scan(self, files: Iterable[File], *, spills: bool = False) -> dict[str, Findings | OSError]:
        by_path = {file.path: file for file in files}
        results: dict[str, Findings | OSError] = {}
        unread: dict[tuple[Identity, str], list[index.Stamp]] = {}
        for path, file in by_path.items():
            log = by_path.get(path + "-wal")
            stamp = (file, log) if log else (file,)
            record = self._records.get(path)
            if file.size == 0 and path.endswith(LOCK_NAME):
                results[path] = _NOTHING
            elif record and stamp in (record.stamp, self._read_now.get(path)):
                results[path] = record.reading.findings
            else:  # hard links are read once, unless their names make them read differently
                key = (file.identity, path if log else os.path.basename(path))
                unread.setdefault(key, []).append(stamp)
        if unread:
            results |= self._read({stamps[0][0].path: stamps for stamps in unread.values()}, spills)
        return results

    def _read(
        self, unread: dict[str, list[index.Stamp]], spills: bool
    ) -> dict[str, Findings | OSError]:
        tasks = []
        for path, stamps in unread.items():
            record = self._records.get(path)
            earlier = record.reading if record and record.reading.reusable else None
            tasks.append(Task(path, stamps[0][0].size, spills, earlier))
        results: dict[str, Findings | OSError] = {}
        done, total = 0, sum(task.size for task in tasks)
        work, efforts = partial(attempt, stored=self._stored), [(one, one.effort) for one in tasks]
        for task, reading in work_on(work, efforts, self._settings.jobs, self._meanwhile):
            for stamp in unread[task.path]:
                path = stamp[0].path
                if isinstance(reading, OSError):
                    results[path] = reading
                else:
                    results[path] = reading.findings
                    self._read_now[path] = stamp
                    is_final = index.can_vouch(stamp, self._now)
                    self._records[path] = index.IndexRecord(stamp if is_final else (), reading)
            done += task.size
            self._watcher.scanned(done, total)
        return results

    def save(self, paths: Container[str]) -> None:
        """Remember these files only: the records of others hold titles that should be gone."""
        remembered = {p: e for p, e in self._records.items() if p in paths and e.reading.reusable}
        if secret := self._settings.secret:
            found = {path: record.reading.findings for path, record in remembered.items()}
            remembered = {p: e for p, e in remembered.items() if not shows(found[p], secret)}
        if remembered != self._loaded or not remembered:
            index.save(self._settings.home, remembered)
