"""From a file's bytes to the pixels that a viewer would show."""

from __future__ import annotations

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from signspot_client.errors import BadImageError


def decode_pages(data: bytes) -> Iterator[np.ndarray]:
    """Each page as RGB uint8 (height, width, 3)."""
    if not data:
        raise BadImageError("empty file")
    try:
        yield np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGB"))
    except UnidentifiedImageError as error:
        raise BadImageError("not an image") from error
    except OSError as error:
        raise BadImageError(f"damaged image: {error}") from error
