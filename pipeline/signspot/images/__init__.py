"""From a file's bytes to the pixels that a viewer would show: RGB uint8 (height, width, 3)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from signspot.images.decoder import Decoder
from signspot.images.formats import is_pdf, is_video, raster_format
from signspot.images.lasting import FileData
from signspot.images.limits import naming_damage
from signspot.images.rasters import raster_page
from signspot.images.tiff import tiff_pages
from signspot_client.errors import BadImageError

__all__ = ["Decoder", "decode_pages", "open_pages"]


def open_pages(data: FileData) -> list[Decoder]:
    """A decoder for each page. Opening reads only headers, and may raise `BadImageError`."""
    if not data:
        raise BadImageError("empty file")
    if isinstance(data, bytes) and is_video(data):
        raise BadImageError("a video, which is not read this way: give its file to `signspot read`")
    with naming_damage():
        if not isinstance(data, bytes) or is_pdf(data):
            from signspot.images.pdf import pdf_pages  # slow to import

            pages = pdf_pages(data)
        else:
            pages = tiff_pages(data) if raster_format(data) == "TIFF" else [raster_page(data)]
    return [replace(page, place=f"page {n}: ") for n, page in enumerate(pages, start=1)] if len(pages) > 1 else pages


def decode_pages(data: bytes) -> Iterator[np.ndarray]:
    """Each page in turn."""
    for decode in open_pages(data):
        yield decode()
