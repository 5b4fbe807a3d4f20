"""Running a whole process, and measuring it."""

import json
import subprocess
import sys
from dataclasses import dataclass

# A child starts with its parent's peak memory, so a small process does the starting and timing.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Finished:
    seconds: float
    processor_seconds: float
    peak: int  # resident bytes of the largest single process
    output: bytes

    @property
    def json(self):
        return json.loads(self.output)


def execute(command):
    result = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)], capture_output=True
    )
    assert result.returncode == 0, result.stderr
    seconds, busy, peak = result.stderr.split()[-3:]
    return Finished(float(seconds), float(busy), int(peak), result.stdout)


def dsh_gc(command, home, *flags):
    grace = () if command == "undo" else ("--grace", "0")
    program = [sys.executable, "-m", "dsh_gc", *command.split()]
    return execute([*program, "--home", home, *grace, "--json", *flags])
