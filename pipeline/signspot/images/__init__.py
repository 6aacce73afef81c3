"""From a file's bytes to the pixels that a viewer would show: RGB uint8 (height, width, 3)."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from signspot.images.formats import is_pdf
from signspot.images.limits import naming_damage
from signspot.images.rasters import raster_pages
from signspot_client.errors import BadImageError

Decoder = Callable[[], np.ndarray]


def open_pages(data: bytes) -> list[Decoder]:
    """A function for each page that decodes it, in any thread and order. Opening reads only headers.

    Both raise `BadImageError`.
    """
    if not data:
        raise BadImageError("empty file")
    with naming_damage():
        if is_pdf(data):
            from signspot.images.pdf import pdf_pages  # slow to import

            pages = pdf_pages(data)
        else:
            pages = raster_pages(data)
    return [partial(_decode, page, f"page {n}: " if len(pages) > 1 else "") for n, page in enumerate(pages, start=1)]


def decode_pages(data: bytes) -> Iterator[np.ndarray]:
    """Each page in turn."""
    for decode in open_pages(data):
        yield decode()


def _decode(page: Decoder, place: str) -> np.ndarray:
    with naming_damage(place):
        return page()
