"""The frames that a compressed log is made of."""

from collections.abc import Iterable, Iterator

import zstandard


def encoder(level: int = 3) -> zstandard.ZstdCompressor:
    """For one frame after another. Making one takes longer than compressing a small frame."""
    return zstandard.ZstdCompressor(level, write_checksum=True)


def frame(
    chunks: Iterable[bytes], using: zstandard.ZstdCompressor | None = None
) -> Iterator[bytes]:
    """One frame, with a checksum. No text gives none."""
    stream, is_empty = (using or encoder()).compressobj(), True
    for chunk in chunks:
        is_empty = False
        yield stream.compress(chunk)
    if not is_empty:
        yield stream.flush()
