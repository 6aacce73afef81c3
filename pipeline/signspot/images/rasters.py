"""Opens image files with Pillow."""

from __future__ import annotations

import io
import pkgutil
import threading
from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np
from PIL import Image, ImageFile

from signspot.images.formats import RASTERS, raster_format
from signspot.images.limits import check_page_count, check_size
from signspot.images.pixels import from_pillow
from signspot_client.errors import BadImageError

TIFF_SUBFILE_TYPE, TIFF_PREVIEW_OR_MASK = 254, 0b101


def raster_pages(data: bytes) -> list[Callable[[], np.ndarray]]:
    """Only a TIFF has pages. The further frames of other formats are previews, depth maps or an animation."""
    if (name := raster_format(data)) is None:
        raise BadImageError("not an image")
    if name != "TIFF":
        return [lambda: from_pillow(_open(data, name))]
    tiff, turn = _open(data, name), threading.Lock()
    return [partial(_tiff_page, tiff, frame, turn) for frame in _page_frames(tiff)]


def _open(data: bytes, name: str) -> ImageFile.ImageFile:
    # Not `Image.open`, whose limit on pixels is below a phone's photo and is a setting of the whole process.
    image = pkgutil.resolve_name(RASTERS[name].plugin)(io.BytesIO(data))
    check_size(*image.size)
    image.decodermaxblock = len(data)  # in one call, during which other threads run
    return image


def _page_frames(tiff: ImageFile.ImageFile) -> list[int]:
    frames = []
    for frame in count():
        try:
            tiff.seek(frame)
        except EOFError:
            break
        except (OSError, SyntaxError, TypeError, ValueError):
            frames.append(frame)  # decoding it will name the damage, and the pages before it are not lost
            break
        check_page_count(frame + 1)
        if not tiff.tag_v2.get(TIFF_SUBFILE_TYPE, 0) & TIFF_PREVIEW_OR_MASK:  # type: ignore[attr-defined]
            frames.append(frame)
    return frames or [0]


def _tiff_page(tiff: ImageFile.ImageFile, frame: int, turn: threading.Lock) -> np.ndarray:
    with turn:
        tiff.seek(frame)
        check_size(*tiff.size)
        across, down = map(float, tiff.info.get("dpi", (1, 1)))
        if 1.5 * down < across < 3 * down:  # a fax's pixels are twice as tall as wide
            return from_pillow(tiff.resize((tiff.width, round(tiff.height * across / down)), Image.Resampling.NEAREST))
        return from_pillow(tiff)
