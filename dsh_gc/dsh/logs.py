"""Writing a log as DSH would: its name, its frames, and a header that cannot break DSH's list."""

import json
from collections.abc import Iterable, Iterator

import zstandard

from dsh_gc.base.paths import segments
from dsh_gc.dsh.sessions import parse_header, session_folder
from dsh_gc.model.nodes import Header

# DSH does not skip a log that has these, but fails to list any session.
_RETIRED_FIELDS = ("sandboxMode", "approvalPolicy")
_LONGEST_NAME = 255


def log_name(version: int, compresses: bool) -> str:
    return f"session{f'.v{version}' if version else ''}.jsonl{'.zstd' if compresses else ''}"


def listable_header(line: bytes, version: int) -> Header | None:
    """The header in this line, if DSH can list a log of this version that starts with it."""
    header = parse_header(line)
    if not header or not header.id or header.cwd == "" or line.find(b"\n") != len(line) - 1:
        return None
    try:
        fields = json.loads(line.decode())
    except ValueError:
        return None
    is_of_version = type(fields.get("version")) is int and fields["version"] == version
    is_clean = fields.keys().isdisjoint(_RETIRED_FIELDS) and isinstance(fields.get("cwd", ""), str)
    fits = len(segments(session_folder("", header))[-1]) <= _LONGEST_NAME
    return header if is_of_version and is_clean and fits else None


def frame(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """One frame, with a checksum. No text gives none."""
    stream, is_empty = zstandard.ZstdCompressor(write_checksum=True).compressobj(), True
    for chunk in chunks:
        is_empty = False
        yield stream.compress(chunk)
    if not is_empty:
        yield stream.flush()
