"""The frames that a compressed log is made of."""

from collections.abc import Iterable, Iterator

import zstandard


def frame(chunks: Iterable[bytes], level: int = 3) -> Iterator[bytes]:
    """One frame, with a checksum. No text gives none."""
    stream, is_empty = zstandard.ZstdCompressor(level, write_checksum=True).compressobj(), True
    for chunk in chunks:
        is_empty = False
        yield stream.compress(chunk)
    if not is_empty:
        yield stream.flush()
