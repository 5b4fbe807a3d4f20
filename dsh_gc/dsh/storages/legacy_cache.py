"""The projection cache as older DSH has it: one JSON file, which grows to tens of megabytes.

Parsed whole, it takes ten times its size in memory. So it is edited as text, a record at a time.
"""

import base64
import json
import re
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

import zstandard

from dsh_gc.base.filesystem import read_file
from dsh_gc.model.home.host import StorageEntry

_TABLE = ("tables", "sessions")
_VERSION = 3
_START = re.compile("(\xef\xbb\xbf)?\\s*(?={)")
_MEMBER = re.compile(r'\s*[{,](\s*)("(?:[^"\\]|\\.)*")\s*:\s*')
_END = re.compile(r"\{?(\s*)\}")
_skip_value = json.JSONDecoder().raw_decode


class _Record(NamedTuple):
    key: str
    text: slice | bytes  # with its key: where it is in the file, or what is to be put there


class LegacyCache:
    def __init__(self, path: str) -> None:
        """Raises OSError or ValueError unless the file can be read."""
        self.path, self.is_known = path, False
        self._text = read_file(path).decode("latin-1")  # so that a character is a byte
        self._records: list[_Record] = []
        self._table: slice | None = None
        self._indent = self._last_indent = ""  # until the table shows its own
        if line_break := re.search(r"\r?\n", self._text[:8]):
            self._indent, self._last_indent = line_break[0] + " " * 6, line_break[0] + " " * 4
        start = _START.match(self._text)
        try:
            if not start or self._text[self._read_object(start.end(), ()) :].strip():
                raise ValueError(path)
        except RecursionError as error:
            raise ValueError(path) from error

    def entries(self, sessions: Container[str]) -> Iterator[StorageEntry]:
        compress = zstandard.ZstdCompressor().compress
        for position, record in enumerate(self._records):
            if record.key in sessions:
                text = self._bytes(record.text)
                packed = base64.b64encode(compress(text)).decode()
                key = record.key
                yield StorageEntry(key, self.path, _TABLE, position, key, None, packed, len(text))

    def remove(self, sessions: Container[str]) -> None:
        self._records = [record for record in self._records if record.key not in sessions]

    def restore(self, removed: Iterable[StorageEntry]) -> bool:
        """Merge entries into today's content, and say whether any was absent."""
        present = {record.key for record in self._records}
        absent = [entry for entry in removed if entry.key not in present]
        if absent and not self._table:
            raise ValueError(self.path)
        for entry in absent:
            self._records.insert(entry.position, _Record(entry.key, self._unpacked(entry)))
        return bool(absent)

    def chunks(self) -> Iterator[bytes]:
        table = self._table or slice(0, 0)
        yield self._bytes(slice(table.start))
        for position, record in enumerate(self._records):
            yield f"{',' if position else '{'}{self._indent}".encode() + self._bytes(record.text)
        yield f"{self._last_indent}}}".encode() if self._records else b"{}"
        yield self._bytes(slice(table.stop, None))

    def _read_object(self, start: int, keys: tuple[str, ...]) -> int:
        """Returns its end. Only the objects on the way to the table are entered."""
        text, position = self._text, start
        while member := _MEMBER.match(text, position):
            place = (*keys, json.loads(member[2].encode("latin-1")))
            if place == _TABLE[: len(place)] and text.startswith("{", member.end()):
                position = self._read_object(member.end(), place)
                continue
            value, position = _skip_value(text, member.end())
            if place == ("unit",):
                self.is_known = isinstance(value, dict) and value.get("version") == _VERSION
            elif keys == _TABLE:
                self._records.append(_Record(place[-1], slice(member.start(2), position)))
                self._indent = member[1]
        if not (end := _END.match(text, position)):
            raise ValueError(self.path)
        if keys == _TABLE:
            self._table = slice(start, end.end())
            self._last_indent = end[1] if self._records else self._last_indent
        return end.end()

    def _bytes(self, text: slice | bytes) -> bytes:
        return text if isinstance(text, bytes) else self._text[text].encode("latin-1")

    def _unpacked(self, entry: StorageEntry) -> bytes:
        if entry.packed:
            try:
                return zstandard.decompress(base64.b64decode(entry.packed))
            except zstandard.ZstdError as error:
                raise ValueError(entry.key) from error
        text = json.dumps({entry.key: entry.value}, indent=2, ensure_ascii=False)[4:-2]
        return text.replace("\n  ", self._indent).encode(errors="backslashreplace")
