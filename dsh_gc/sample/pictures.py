"""Pictures that look like screenshots, made quickly and the same every time."""

import colorsys
import random
import struct
import zlib
from functools import cache


def screenshot(name: str, padding: int = 0) -> bytes:
    """A 1920 x 1080 PNG of a window, in colours that the name picks, plus `padding` bytes."""
    chance = random.Random(name)
    hue, is_dark = chance.random(), chance.random() < 0.35
    lightness = (0.14, 0.22, 0.55, 0.7) if is_dark else (0.97, 0.88, 0.5, 0.4)
    colours = (colorsys.hls_to_rgb(hue, light, 0.45) for light in lightness)
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", 1920, 1080, 2, 3, 0, 0, 0),
        b"PLTE" + bytes(int(channel * 255) for colour in colours for channel in colour),
        b"IDAT" + _pixels(chance.randrange(8)),
        b"paDd" + chance.randbytes(16 + padding),
        b"IEND",
    ]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@cache
def _pixels(layout: int) -> bytes:
    """A title bar, a side panel and lines of text, at four pixels a byte."""
    chance = random.Random(layout)
    panel = chance.randrange(50, 130)
    blank = b"\0" + b"\x55" * panel + b"\0" * (480 - panel)
    rows = [b"\0" + b"\xaa" * 480] * 90
    while len(rows) < 1080:
        start, length = panel + 25, chance.randrange(60, 300)
        text = blank[:start] + b"\xff" * length + blank[start + length :]
        rows += [blank] * chance.choice((50, 50, 130)) + [text] * 30
    return zlib.compress(b"".join(rows[:1080]), 9)
