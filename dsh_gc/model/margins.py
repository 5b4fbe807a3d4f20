"""Every margin of time and space that safety rests on, each with its reason."""

from datetime import timedelta

# DSH stores an object before it logs the reference, and a file in the composer has none at all.
GRACE = timedelta(hours=24)

# A DSH whose start we cannot see may hold references in memory, whatever --grace says.
GRACE_UNDER_UNKNOWN_DSH = timedelta(hours=24)

# Sessions come back from places that no scan sees, such as the system's bin.
KEEP = timedelta(days=7)

# DSH flushes events within 200 ms, so what was in flight at the first mark is on disk by then.
FLUSH_WAIT = timedelta(seconds=1)

# A file written again within one tick of the file system's clock keeps its times. The index
# trusts the times of a file only once that tick is over. The coarse tick is FAT's.
FINE_TICK = timedelta(milliseconds=100)
COARSE_TICK = timedelta(seconds=2)

# The plugin keeps an upload or a download in the temp folder for this long at most.
TRANSFER = timedelta(hours=1)

# A process that started this long after a file was last written has only inherited its pid.
PID_REUSE = timedelta(minutes=1)

# In bytes. The plugin holds this much back: enough for the journal of some thousand files.
RESERVE = 2_000_000

# With less than this free, neither that reserve nor the index may take any.
LITTLE_ROOM = 16_000_000


def nanoseconds(span: timedelta) -> int:
    return span // timedelta(microseconds=1) * 1000
