"""Pictures that are as large as real screenshots."""

import io
import random

import PIL.Image
import PIL.ImageDraw


def screenshot(seed, size=(1600, 900), mode="RGB"):
    """A side panel, lines of text, and a photograph."""
    chance, (width, height) = random.Random(seed), size
    image = PIL.Image.new(mode, size, "white")
    draw = PIL.ImageDraw.Draw(image)
    draw.rectangle((0, 0, width // 6, height), fill=tuple(chance.choices(range(90), k=3)))
    draw.text((width // 5, 10), f"Screenshot {seed}", "black", font_size=64)
    for top in range(110, height, 24):
        words = ("".join(chance.choices("etaoinshr", k=chance.randint(2, 8))) for _ in range(12))
        draw.text((width // 5, top), " ".join(words), "#333333", font_size=15)
    photo = width * 2 // 5, height // 2
    shapes = PIL.Image.frombytes("RGB", (12, 8), chance.randbytes(288)).resize(photo)
    grain = PIL.Image.frombytes("RGB", photo, chance.randbytes(photo[0] * photo[1] * 3))
    image.paste(PIL.Image.blend(shapes, grain, 0.06), (width - photo[0], height // 5))
    if mode == "RGBA":
        draw.rectangle((0, 0, 50, 50), fill=(0, 0, 0, 0))
    image.save(encoded := io.BytesIO(), "PNG", compress_level=1)
    return encoded.getvalue()
