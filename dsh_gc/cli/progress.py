"""A progress bar, for any job that takes long enough to want one."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from dsh_gc.base.files import format_size
from dsh_gc.base.threads import FORK_SAFE
from dsh_gc.model.watcher import Watcher
from dsh_gc.report.language import tr

if TYPE_CHECKING:
    import rich.progress

    from dsh_gc.model.home.mark import Mark

_PATIENCE, _FRAME = 0.5, 0.1  # seconds

_drawing = threading.Lock()
if sys.platform != "win32":  # or a new process would find the terminal's stream locked for ever
    os.register_at_fork(
        before=_drawing.acquire, after_in_parent=_drawing.release, after_in_child=_drawing.release
    )


class Progress(Watcher):
    """A thread draws it, so that it moves even while the job cannot tell how far it is."""

    def __init__(self, learn: Callable[[Mark], None]) -> None:
        self._learn = learn
        self._amount = (0, 0)
        self._is_over = threading.Event()
        self._thread: threading.Thread | None = None

    def marked(self, mark: Mark) -> None:
        self._learn(mark)

    def scanned(self, done: int, total: int) -> None:
        self._amount = (done, total)

    def start(self) -> None:
        if sys.stderr and sys.stderr.isatty():
            self._is_over.clear()
            self._thread = threading.Thread(
                None, self._show, FORK_SAFE, [tr("Working")], daemon=True
            )
            self._thread.start()

    def close(self) -> None:
        self._is_over.set()
        if self._thread:
            self._thread.join()

    def _show(self, label: str) -> None:
        start = time.monotonic()
        if self._is_over.wait(_PATIENCE):
            return
        with _drawing:
            bar = _start_bar(label)
        while not self._is_over.wait(_FRAME):
            (done, total), task = self._amount, bar.tasks[0]
            task.total, task.completed = total if done < total else None, done
            sizes = f"{format_size(done)} / {format_size(total)}" if task.total else ""
            with _drawing:
                bar.update(task.id, sizes=sizes, seconds=time.monotonic() - start, refresh=True)
        with _drawing:
            bar.stop()


def _start_bar(label: str) -> rich.progress.Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    bar = Progress(
        label,
        BarColumn(),
        "{task.fields[seconds]:.0f} s  {task.fields[sizes]}",
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("", total=None, sizes="", seconds=0)
    bar.start()
    return bar
