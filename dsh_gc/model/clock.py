"""Time that has really passed, whatever the wall clock says.

Each run notes the wall clock and the system's uptime. Where the first has gone further than the
second, either the machine was off or the clock has jumped, and nothing can tell which. Such a gap
counts only once the clock has kept to its new time for a while.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from dsh_gc.model import margins

_SHORTEST_GAP = margins.nanoseconds(timedelta(minutes=1))
_MOST_GAPS = 400


class Reading(NamedTuple):
    wall: int
    uptime: int | None = None


class Gap(NamedTuple):
    """It is taken to lie just before the reading that found it, where it holds back the most."""

    end: int
    length: int


class Clock(NamedTuple):
    last: Reading
    gaps: Sequence[Gap] = ()

    def read(self, now: Reading) -> "Clock":
        """A clock that has been put back has taken back that much of its latest jumps."""
        step = now.wall - self.last.wall - _proven(self.last, now)
        gaps, back = [Gap(now.wall, step)], max(-step, 0)
        for end, length in reversed(self.gaps):
            gaps.append(Gap(min(end - back, now.wall), length - back))
            back = max(back - length, 0)
        return Clock(now, [gap for gap in gaps if gap.length >= _SHORTEST_GAP][:_MOST_GAPS][::-1])

    def doubting(self, probation: timedelta, vouched_until: int = 0) -> "Clock":
        """With only the gaps that do not count yet. A later gap serves half a probation at most."""
        whole, gaps = margins.nanoseconds(probation), []
        since = self.last.wall - whole
        for end, length in reversed(self.gaps):
            if end > max(since, vouched_until):
                gaps.append(Gap(end, min(length, end - vouched_until)))
                since -= max(length - whole // 2, 0)
        return self._replace(gaps=gaps)

    def has_passed(self, span: timedelta, since: int) -> bool:
        """A gap that is short beside the span is believed, or every night would be one."""
        length = margins.nanoseconds(span)
        leeway = int(length * margins.CLOCK_LEEWAY)
        doubted = sum(max(0, min(gap.length - leeway, gap.end - since)) for gap in self.gaps)
        return self.last.wall - since - doubted >= length


def _proven(before: Reading, after: Reading) -> int:
    if before.uptime is None or after.uptime is None:
        return 0
    has_restarted = after.uptime < before.uptime
    return after.uptime if has_restarted else after.uptime - before.uptime
