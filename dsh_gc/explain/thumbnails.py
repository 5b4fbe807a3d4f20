"""Small previews of images, since an orphan has no name."""

import io
import warnings

import PIL.Image

from dsh_gc.model.mark import Mark, Verdict
from dsh_gc.model.nodes import Image
from dsh_gc.model.usage import Gallery

MAX_THUMBNAILS = 600
EDGE = 160
MAX_PIXELS = 40_000_000


def garbage_gallery(mark: Mark, most: int | None = None) -> Gallery:
    images = [node for node in mark.verdicts[Verdict.GARBAGE] if isinstance(node, Image)]
    largest = sorted(images, key=lambda image: -image.file.size)[: most or MAX_THUMBNAILS]
    return Gallery(len(images), [(image, _thumbnail(image.file.path)) for image in largest])


def _thumbnail(path: str) -> bytes | None:
    """None for an image that is corrupt or too large to decode."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            PIL.Image.open(path, formats=("PNG", "JPEG", "WEBP", "GIF")) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                return None
            image.thumbnail((EDGE, EDGE))
            encoded = io.BytesIO()
            image.convert("RGBA").save(encoded, "WEBP", quality=60, method=0)
    except Exception:  # Pillow's decoders raise many kinds, and none may stop the report
        return None
    return encoded.getvalue()
