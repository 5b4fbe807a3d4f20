"""Which image each cached request image was made from.

A variant's name is the SHA-256 of a description of its source and of the model route's limits,
so the way back is to describe each image for each default route and look for the name.
"""

import json
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from hashlib import sha256

Size = tuple[int, int]

_LOSSY_LADDER = (
    '"encoding":{"webpQualities":[85,75,60],"webpEffort":0,"jpegQualities":[85,75,60],'
    '"order":["alpha:webp","opaque:jpeg"],"colourspace":"srgb"}}'
)
_PNG_LADDER = (
    '"encoding":{"png":{"compressionLevel":9,"palette":"opaque-only"},"webpQualities":[85,80],'
    '"jpegQualities":[85,80],"order":["low-colour:png-webp","alpha:webp","opaque:jpeg"],'
    '"colourspace":"srgb"}}'
)
_OLD_ROUTES = [
    (version, f'","routePixelBudget":{pixels},"encodedByteBudget":1048576,{ladder}')
    for pixels in (640_000, 262_144, 4_194_304)
    for version, ladder in ((5, _LOSSY_LADDER), (4, _PNG_LADDER))
]


def find_sources(
    variants: Iterable[str],
    sizes: Mapping[str, Size | None],
    measure: Callable[[str], Size | None],
    home: str,
) -> dict[str, str]:
    """Map variants to the digests in `sizes`. `measure` gives a size that no reference told."""
    unplaced = set(variants)
    sources = {}
    for variant, digest in _candidates(sizes, measure, home) if unplaced else ():
        if variant in unplaced and digest in sizes:
            sources[variant] = digest
            unplaced.remove(variant)
            if not unplaced:
                break
    return sources


def _candidates(
    sizes: Mapping[str, Size | None], measure: Callable[[str], Size | None], home: str
) -> Iterator[tuple[str, str]]:
    yield from _uploads(os.path.join(home, "llm-deepseek", "files-v3.json"))
    for digest, known in sizes.items():
        if size := known or measure(digest):
            for route in _current_routes(size):
                yield _variant(6, digest, route), digest
    for version, route in _OLD_ROUTES:
        for digest in sizes:
            yield _variant(version, digest, route), digest


def _variant(version: int, digest: str, route: str) -> str:
    start = f'{{"transformVersion":"request-image-v{version}","attachmentId":"sha256:'
    return sha256(f"{start}{digest}{route}".encode()).hexdigest()


def _uploads(path: str) -> Iterator[tuple[str, str]]:
    """The variants that DSH sent to DeepSeek. A wrong guess here only costs DSH a resize."""
    with (
        suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError),
        open(path, "rb") as file,
    ):
        for record in json.load(file)["records"]:
            variant, source = record["variantId"], record["attachmentId"]
            yield variant.removeprefix("sha256:"), source.removeprefix("sha256:")


@cache
def _current_routes(size: Size) -> list[str]:
    return [
        f'","targetWidth":{width},"targetHeight":{height},'
        f'"encodedByteBudget":{budget},{_LOSSY_LADDER}'
        for (width, height), budget in ((deepseek_target(*size), 2 << 20), (size, 1 << 20))
    ]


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
