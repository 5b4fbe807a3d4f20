"""Reading the change times that a listing has left out, for the files that are to go."""

from collections.abc import Callable

from dsh_gc.base.files import UNREAD, File
from dsh_gc.base.filesystem import describe
from dsh_gc.model import margins

_TICK = margins.nanoseconds(margins.COARSE_TICK)


class ChangeTimes:
    """A late reading must not hide an upload, so a time since the survey began stays unread."""

    def __init__(self, began: int, clock: Callable[[], int]) -> None:
        self._began, self._clock = began, clock
        self._known: dict[str, int] = {}

    def __call__(self, file: File) -> File:
        if file.changed != UNREAD:
            return file
        if file.path not in self._known:
            self._known[file.path] = self._read(file.path)
        return file._replace(changed=self._known[file.path])

    def _read(self, path: str) -> int:
        try:
            changed = describe(path).changed
        except OSError:
            return UNREAD
        # One that is still to come is from before the clock was set back.
        return UNREAD if self._began < changed <= self._clock() + _TICK else changed
