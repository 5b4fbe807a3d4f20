"""What an update of DSH's bundled runtime leaves behind when it is cut short."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from dsh_gc.base.filesystem import entries, is_link, resolves_inside

RUNTIMES, PRIMARY = "dsh-runtimes", "dsh-primary-runtime"
_PREVIOUS = PRIMARY + ".previous"
_STAGING = re.compile(r"\.primary-runtime-[A-Za-z0-9]{6}")


def unused_runtimes(home: str) -> Iterator[str]:
    folder = os.path.join(home, RUNTIMES)
    primary = os.path.join(folder, PRIMARY)
    if not resolves_inside(folder, home):  # other homes may share it
        return
    with suppress(OSError):
        for entry in entries(folder):
            if not entry.is_dir() or is_link(entry) or resolves_inside(primary, entry.path):
                continue
            if _STAGING.fullmatch(entry.name) or (
                entry.name == _PREVIOUS and _has_replaced(primary, entry.path)
            ):
                yield entry.path


def _has_replaced(primary: str, previous: str) -> bool:
    """Until then, the previous one is the only copy."""
    names = {entry.name for entry in entries(primary)}
    return "runtime.json" in names or (
        bool(names) and not os.path.lexists(os.path.join(previous, "runtime.json"))
    )
