"""Which image each cached request image was made from.

A variant's name is the SHA-256 of a description of its source and of the model route's limits,
so the way back is to describe each image for each default route and look for the name.
"""

import json
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256

from dsh_gc.base.filesystem import regular
from dsh_gc.model.home.references import DIGEST, Attached, Size

_LOSSY_LADDER = (
    '"encoding":{"webpQualities":[85,75,60],"webpEffort":0,"jpegQualities":[85,75,60],'
    '"order":["alpha:webp","opaque:jpeg"],"colourspace":"srgb"}}'
)
_PNG_LADDER = (
    '"encoding":{"png":{"compressionLevel":9,"palette":"opaque-only"},"webpQualities":[85,80],'
    '"jpegQualities":[85,80],"order":["low-colour:png-webp","alpha:webp","opaque:jpeg"],'
    '"colourspace":"srgb"}}'
)
_MIB = 1 << 20
_PI_BUDGET = f'"encodedByteBudget":{_MIB}'
_DEEPSEEK_BUDGETS = {
    6: f'"encodedByteBudget":{2 * _MIB}',
    7: f'"maxImageBytes":{32 * _MIB},"imageTargetBytes":{2 * _MIB},'
    '"resize":{"minShrinkFactor":1.1,"byteHeadroom":0.95}',
}
# The releases that have these know only the old place.
_OLD_ROUTES = [
    (version, f'"routePixelBudget":{pixels},"encodedByteBudget":{_MIB},{ladder}')
    for pixels in (640_000, 262_144, 4_194_304)  # DeepSeek, its low message, pi-ai
    for version, ladder in ((5, _LOSSY_LADDER), (4, _PNG_LADDER))
]


def possible_names(image: Attached, has_old_place: bool) -> Iterator[str]:
    """Of this image's variants, under each default route."""
    routes = []
    if image.size:
        routes += [(version, _deepseek_limits(image.size, version)) for version in (6, 7)]
        # pi-ai's route keeps the size of a stored image, so it converts only the heavy ones.
        if image.length is None or image.length > _MIB:
            routes.append((6, _limits(image.size, _PI_BUDGET)))
    for version, limits in routes + _OLD_ROUTES if has_old_place else routes:
        start = f'{{"transformVersion":"request-image-v{version}","attachmentId":"sha256:'
        yield sha256(f'{start}{image.digest}",{limits}'.encode()).hexdigest()


def sent_to_deepseek(home: str) -> Iterator[tuple[str, str]]:
    """Variants and their sources, by DSH's own list. A wrong one only costs DSH a resize."""
    with (
        suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError),
        open(os.path.join(home, "llm-deepseek", "files-v3.json"), "rb", opener=regular) as file,
    ):
        for record in json.load(file)["records"]:
            variant, source = record["variantId"], record["attachmentId"]
            if DIGEST.fullmatch(digest := source.removeprefix("sha256:")):
                yield variant.removeprefix("sha256:"), digest


@lru_cache(4096)
def _deepseek_limits(size: Size, version: int) -> str:
    return _limits(deepseek_target(*size), _DEEPSEEK_BUDGETS[version])


def _limits(target: Size, budget: str) -> str:
    return f'"targetWidth":{target[0]},"targetHeight":{target[1]},{budget},{_LOSSY_LADDER}'


def deepseek_target(width: int, height: int) -> Size:
    """The size at which DeepSeek's default route sends an image: at most 1,024 cells of 42 px."""
    target = (width, height)
    if math.ceil(height / 42) * (math.ceil(width / 42) + 1) + 2 > 1024:
        aspect = height / width
        columns = math.sqrt(1022 / aspect + 0.25) - 0.5
        rows = columns * aspect
        if columns < 1:
            box = (42, 21_462)
        elif rows < 1:
            box = (42_882, 42)
        else:
            scale = min(int(columns) * 42 / width, int(rows) * 42 / height)
            box = (int(width * scale / 14) * 14, int(height * scale / 14) * 14)
        target = _shrink(width, height, box[0] if width >= height else box[1])
    return _shrink(width, height, 4096) if max(target) > 4096 else target


def _shrink(width: int, height: int, long_edge: int) -> Size:
    long, short = max(width, height), min(width, height)
    if long_edge >= long:
        return width, height
    short_edge = max(1, math.floor(long_edge * short / long + 0.5))
    return (long_edge, short_edge) if width >= height else (short_edge, long_edge)


def measure_image(path: str) -> Size | None:
    from PIL import Image

    try:
        with Image.open(path, formats=("PNG", "JPEG", "WEBP", "GIF")) as image:
            return image.size
    except Exception:  # Pillow's decoders raise many kinds; any of them means "no size"
        return None
