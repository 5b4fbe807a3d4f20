"""Every margin of time and space that safety rests on, each with its reason."""

from datetime import timedelta

# DSH stores an object before it logs the reference, and a file in the composer has none at all.
GRACE = timedelta(hours=24)

# A DSH whose start we cannot see may hold references in memory, whatever --grace says.
GRACE_UNDER_UNKNOWN_DSH = timedelta(hours=24)

# Sessions come back from places that no scan sees, such as the system's bin.
KEEP = timedelta(days=7)

# DSH flushes events within 200 ms, so what was in flight at the first mark is on disk by then.
# The plugin's own DSH is asked to flush instead.
FLUSH_WAIT = timedelta(seconds=1)

# A file written again within one tick of the file system's clock keeps its times. The index
# trusts the times of a file only once that tick is over. The coarse tick is FAT's.
FINE_TICK = timedelta(milliseconds=100)
COARSE_TICK = timedelta(seconds=2)

# The plugin keeps an upload or a download in the temp folder for this long at most.
TRANSFER = timedelta(hours=1)

# An upload or an installation that is this young may still be under way in the plugin's DSH.
UNDER_WAY = timedelta(hours=1)

# No rule of a tidy takes a conversation that was active this lately.
RECENT = timedelta(days=7)

# Nor does `max-size` take one that the user has brought back this lately.
RETURNED = timedelta(days=30)

# A tidy that would take over half of the conversations waits for a yes, unless they are this few.
FEW = 10

# A clock that is wrong gets corrected sooner, since no provider's certificate is valid under it.
CLOCK_PROBATION = timedelta(days=7)

# Of a period, the part that the machine may be off at a stretch. For a week, that is one day.
CLOCK_LEEWAY = 1 / 7

# How often the plugin tidies, and how soon it tries again after something that passes by itself.
TIDY_EVERY = timedelta(days=1)
TIDY_AGAIN = timedelta(minutes=10)

# A process that started this long after a file was last written has only inherited its pid.
PID_REUSE = timedelta(minutes=1)

# In bytes. The plugin holds this much back: enough for the journal of some thousand files.
RESERVE = 2_000_000

# With less than this free, neither that reserve nor the index may take any.
LITTLE_ROOM = 16_000_000

# An engine that takes more than this between two jobs ends.
IDLE_MEMORY = 150_000_000


def nanoseconds(span: timedelta) -> int:
    return span // timedelta(microseconds=1) * 1000
