"""Previews of images, since an orphan has no name."""

import io
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import PIL.Image

from dsh_gc.model.answers.usage import Gallery
from dsh_gc.model.home.mark import Mark, Verdict
from dsh_gc.model.home.nodes import Image
from dsh_gc.model.watcher import Watcher
from dsh_gc.rewrite.pictures import FORMATS, MAX_PIXELS, THREADS

MAX_PICTURES = 600
_THUMBNAIL_EDGE = 160
_PICTURE_EDGE = 1280  # at which the text in a screenshot can be read
_AT_FULL_SIZE = 100  # more than these share the same number of pixels


def garbage_thumbnails(mark: Mark, most: int) -> Gallery:
    return largest_pictures(_images(mark, Verdict.GARBAGE), most)


def largest_pictures(images: list[Image], most: int) -> Gallery:
    largest = sorted(images, key=lambda image: (-image.file.size, image.digest))[:most]
    return Gallery(len(images), thumbnails(largest, _THUMBNAIL_EDGE, Watcher()))


def unreferenced_pictures(mark: Mark, watcher: Watcher) -> Gallery:
    """Of the garbage, and of what is too young. Each has half the room, or all that is left."""
    garbage, young = _images(mark, Verdict.GARBAGE), _images(mark, Verdict.YOUNG)
    shown = garbage[: max(MAX_PICTURES // 2, MAX_PICTURES - len(young))]
    shown += young[: MAX_PICTURES - len(shown)]
    edge = int(_PICTURE_EDGE * (_AT_FULL_SIZE / max(len(shown), _AT_FULL_SIZE)) ** 0.5)
    return Gallery(len(garbage) + len(young), thumbnails(shown, edge, watcher))


def _images(mark: Mark, verdict: Verdict) -> list[Image]:
    images = (node for node in mark.verdicts[verdict] if isinstance(node, Image))
    return sorted(images, key=lambda image: -image.file.size)


def thumbnails(
    images: list[Image], edge: int, watcher: Watcher
) -> list[tuple[Image, bytes | None]]:
    made, done, total = [], 0, sum(image.size for image in images)
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(THREADS) as pool:
        for pair in zip(images, pool.map(partial(_preview, edge=edge), images), strict=True):
            made.append(pair)
            watcher.scanned(done := done + pair[0].size, total)
    return made


def _preview(stored: Image, edge: int) -> bytes | None:
    """None for an image that is corrupt or too large to decode."""
    try:
        with PIL.Image.open(stored.file.path, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                return None
            smooth = image.convert("RGBA") if image.mode == "P" else image  # a palette cannot blend
            smooth.thumbnail((edge, edge))
            encoded = io.BytesIO()
            mode = "RGBA" if smooth.has_transparency_data else "RGB"
            smooth.convert(mode).save(encoded, "WEBP", quality=60, method=0)
    except Exception:  # Pillow's decoders raise many kinds, and none may stop the report
        return None
    return encoded.getvalue()
