"""The pictures that take the place of a conversation's own."""

import hashlib
import io
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, NamedTuple

import PIL.Image

from dsh_gc.base.filesystem import read_file
from dsh_gc.model.home.nodes import Image
from dsh_gc.model.previews import preview_size
from dsh_gc.model.runs.sources import Content, Source
from dsh_gc.model.watcher import Watcher

MAX_PIXELS = 40_000_000
FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
THREADS = 4  # each may hold one whole image
_HELD = 32 << 20  # of previews. Any further ones are made again when they are written


class Picture(NamedTuple):
    content: Content
    facts: dict[str, Any]  # as in DSH's reference to it. DSH checks each
    source: Source


def previews_of(images: Sequence[Image], watcher: Watcher) -> Iterator[tuple[Image, Picture]]:
    """Of those that are sound, and get smaller by it."""
    held, done, total = 0, 0, sum(image.file.size for image in images)
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(THREADS) as pool:
        for first in range(0, len(images), 64):
            batch = images[first : first + 64]
            for image, preview in zip(batch, pool.map(_preview, batch), strict=True):
                watcher.scanned(done := done + image.file.size, total)
                if preview and (held := held + preview.content.size) > _HELD:
                    preview = preview._replace(source=Source("", make=partial(_again, image)))
                if preview:
                    yield image, preview


def _again(image: Image) -> list[bytes]:
    return [preview.source.content or b""] if (preview := _preview(image)) else []


def _preview(stored: Image) -> Picture | None:
    try:
        content = read_file(stored.file.path)
        with PIL.Image.open(io.BytesIO(content), formats=FORMATS) as image:
            size = preview_size(image.size)
            is_sound = hashlib.sha256(content).hexdigest() == stored.digest
            is_still = not getattr(image, "is_animated", False)
            if image.width * image.height > MAX_PIXELS or not (size and is_sound and is_still):
                return None
            smooth = image.convert("RGBA" if image.has_transparency_data else "RGB")
        preview = _encoded(smooth.resize(size, PIL.Image.Resampling.LANCZOS, reducing_gap=2))
    except Exception:  # Pillow's decoders raise many kinds, and such an image simply stays
        return None
    return preview if preview.content.size < len(content) else None


@cache
def stand_in() -> Picture:
    """For a log that names images by their places in a message, so that none may be left out."""
    return _encoded(PIL.Image.new("RGB", (64, 64), "lightgrey"))


def _encoded(image: PIL.Image.Image) -> Picture:
    """In the format that DSH would choose, since not every model takes WebP."""
    is_opaque = image.mode == "RGB" or image.getchannel("A").getextrema() == (255, 255)
    form, encoded = "jpeg" if is_opaque else "webp", io.BytesIO()
    (image.convert("RGB") if is_opaque else image).save(encoded, form, quality=60, optimize=True)
    content = encoded.getvalue()
    digest = hashlib.sha256(content).hexdigest()
    facts = {"attachmentId": f"sha256:{digest}", "mediaType": f"image/{form}"}
    sizes = {"width": image.width, "height": image.height, "bytes": len(content)}
    return Picture(Content(digest, len(content)), facts | sizes, Source("", content=content))
