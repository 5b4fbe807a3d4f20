"""A progress bar, for a scan that takes long enough to want one."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from dsh_gc.model.watcher import Watcher
from dsh_gc.report.language import tr

if TYPE_CHECKING:
    import rich.progress

    from dsh_gc.model.home.mark import Mark

_PATIENCE, _FRAME = 0.5, 0.1  # seconds


class Progress(Watcher):
    def __init__(self, learn: Callable[[Mark], None]) -> None:
        self._learn = learn
        self._bar: rich.progress.Progress | None = None
        self._next_frame = time.monotonic() + _PATIENCE

    def marked(self, mark: Mark) -> None:
        self._learn(mark)

    def scanned(self, done: int, total: int) -> None:
        if done >= total:
            self.close()
        elif time.monotonic() >= self._next_frame and sys.stderr.isatty():
            self._bar = self._bar or _start_bar()
            self._bar.update(self._bar.task_ids[0], completed=done, total=total, refresh=True)
            self._next_frame = time.monotonic() + _FRAME

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _start_bar() -> rich.progress.Progress:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = (tr("Reading logs"), BarColumn(), DownloadColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True)
    bar.add_task("")
    bar.start()
    return bar
