"""What dsh-gc is measured against."""

import io
import json
import os
import re
import shlex
import sys
from pathlib import Path

import zstandard

CORES = os.cpu_count() or 1


def _on_every_core(home, script):
    logs = f"find {shlex.quote(str(home))}/sessions -name '*.zstd' -print0"
    return ["sh", "-c", f"{logs} | xargs -0 -P {CORES} -n 25 sh -c {shlex.quote(script)} sh"]


def zstd_test(home):
    """Decoding and nothing else: the limit."""
    return _on_every_core(home, 'zstd --no-asyncio -tq "$@"')


def zstd_and_ripgrep(home):
    # Each pipeline writes a file of its own, so that their lines do not mix.
    script = """zstd --no-asyncio -dc "$@" | rg -ao '[0-9a-f]{64}' >> "$TMPDIR/rg.$$" || true"""
    *shell, command = _on_every_core(home, script)
    return [*shell, command + '; cat "$TMPDIR"/rg.*; rm "$TMPDIR"/rg.*']


def zstd_recoding(log):
    """Decoding one log and encoding it again, with no look at what it has."""
    return ["sh", "-c", 'zstd -dcq "$1" | zstd -cq | wc -c', "sh", log]


def plain_collector(home):
    return [sys.executable, __file__, str(home)]


def _collect(home):
    """The obvious program: parse every line, walk every value, and print the digests."""
    digest, found = re.compile("[0-9a-f]{64}"), set()
    for log in home.glob("sessions/*/*/*.zstd"):
        with log.open("rb") as file:
            text = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            for line in io.BufferedReader(text):
                pending = [json.loads(line)]
                while pending:
                    value = pending.pop()
                    if isinstance(value, str):
                        found.update(
                            digest.findall(value)
                            if "sha256:" in value or "/objects/" in value
                            else ()
                        )
                    elif isinstance(value, dict | list):
                        pending += value.values() if isinstance(value, dict) else value
    print("\n".join(found))


if __name__ == "__main__":
    _collect(Path(sys.argv[1]))
