"""What images are called, and where the file store has them."""

import hashlib

ROOT = "captures"
THUMBNAIL_WIDTHS = (100, 800)


def image_name(path: str, base: str) -> str:
    return f"{path.replace('/', '#')}_{base}.jpg"


def thumbnail_name(base: str, width: int) -> str:
    return f"{base}_thumb-{width}.jpg"


def file_key(environment_id: int, name: str) -> str:
    """A page's path can be longer than a file's name may be."""
    encoded = name.encode()
    return f"{ROOT}/{environment_id}/{name if len(encoded) <= 255 else hashlib.sha256(encoded).hexdigest()}"
