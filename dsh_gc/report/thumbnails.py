"""Small previews of images, since an orphan has no name."""

import base64
import io
import warnings

from PIL import Image

EDGE = 160
MAX_PIXELS = 40_000_000


def thumbnail(path: str) -> str | None:
    """A data URL, or None for an image that is corrupt or too large to decode."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(path, formats=("PNG", "JPEG", "WEBP", "GIF")) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                return None
            image.thumbnail((EDGE, EDGE))
            encoded = io.BytesIO()
            image.convert("RGBA").save(encoded, "WEBP", quality=60, method=0)
    except Exception:  # Pillow's decoders raise many kinds, and none may stop the report
        return None
    return "data:image/webp;base64," + base64.b64encode(encoded.getvalue()).decode()
