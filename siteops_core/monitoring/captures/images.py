"""Comparing and shrinking screenshots."""

from functools import reduce
from io import BytesIO

from PIL import Image, ImageChops

NOTICEABLE = 32
"""Of 255 levels in any colour. Compression alone makes smaller differences."""


def share_changed(before: bytes, after: bytes) -> float:
    """The share of pixels that differ, from 0 to 1. Where only one image reaches, all do."""
    old, new = _opened(before), _opened(after)
    common = (0, 0, min(old.width, new.width), min(old.height, new.height))
    difference = reduce(ImageChops.lighter, ImageChops.difference(old.crop(common), new.crop(common)).split())
    alike = sum(difference.histogram()[:NOTICEABLE])
    return 1 - alike / (max(old.width, new.width) * max(old.height, new.height))


def thumbnail(screenshot: bytes, width: int) -> bytes:
    """The top of the page, in the proportions of a screen."""
    image, stored = _opened(screenshot), BytesIO()
    top = image.crop((0, 0, image.width, image.width * 5 // 8))
    top.resize((width, width * 5 // 8), Image.Resampling.LANCZOS).save(stored, "JPEG", quality=80)
    return stored.getvalue()


def _opened(image: bytes) -> Image.Image:
    return Image.open(BytesIO(image), formats=["JPEG", "PNG"]).convert("RGB")
