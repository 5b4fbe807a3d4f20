"""Time that has really passed, whatever the wall clock says.

Each run notes the wall clock and the system's uptime. Where the first has gone further than the
second, either the machine was off or the clock has jumped, and nothing can tell which. Such a gap
counts only once the clock has kept to its new time for a while.
"""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple, Self

from dsh_gc.model import margins


class Reading(NamedTuple):
    wall: int
    uptime: int | None = None


class Gap(NamedTuple):
    """It is taken to lie just before the reading that found it, where it holds back the most."""

    end: int
    length: int


class Clock(NamedTuple):
    now: int
    gaps: Sequence[Gap] = ()

    @classmethod
    def of(cls, earlier: Iterable[Reading], now: Reading, probation: timedelta) -> Self:
        """Readings from the future are those of a jump that has been corrected."""
        past = sorted((one for one in earlier if one.wall <= now.wall), key=lambda one: one.wall)
        gaps = (_gap(*pair) for pair in pairwise([*past, now]))
        since = now.wall - margins.nanoseconds(probation)
        return cls(now.wall, [gap for gap in gaps if gap.end > since and gap.length > 0])

    def has_passed(self, span: timedelta, since: int) -> bool:
        """A gap that is short beside the span is believed, or every night would be one."""
        length = margins.nanoseconds(span)
        leeway = int(length * margins.CLOCK_LEEWAY)
        doubted = sum(max(0, min(gap.length - leeway, gap.end - since)) for gap in self.gaps)
        return self.now - since - doubted >= length


def _gap(before: Reading, after: Reading) -> Gap:
    proven = 0
    if before.uptime is not None and after.uptime is not None:
        has_restarted = after.uptime < before.uptime
        proven = after.uptime if has_restarted else after.uptime - before.uptime
    return Gap(after.wall, after.wall - before.wall - proven)
