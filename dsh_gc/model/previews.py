"""How large a preview of an image is."""

from dsh_gc.model.home.references import Size

_EDGE, _SHORT_EDGE = 640, 200  # so a screenshot of a long page stays longer than 640
TYPICAL_BYTES = 30_000


def preview_size(size: Size) -> Size | None:
    """None for an image that is about as small already."""
    scale = max(_EDGE / max(size), _SHORT_EDGE / min(size))
    return None if scale > 0.9 else (round(size[0] * scale), round(size[1] * scale))
