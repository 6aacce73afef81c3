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
    return _tiff_pages(open_raster(data)) if raster_format(data) == "TIFF" else [lambda: from_pillow(open_raster(data))]


def open_raster(data: bytes) -> ImageFile.ImageFile:
    """Reads only the header."""
    if (name := raster_format(data)) is None:
        raise BadImageError("not an image")
    # Not `Image.open`, whose limit on pixels is below a phone's photo and is a setting of the whole process.
    image = pkgutil.resolve_name(RASTERS[name].plugin)(io.BytesIO(data))
    check_size(*image.size)
    image.decodermaxblock = len(data)  # in one call, during which other threads run
    return image


def _tiff_pages(tiff: ImageFile.ImageFile) -> list[Callable[[], np.ndarray]]:
    pages: list[Callable[[], np.ndarray]] = []
    turn = threading.Lock()
    for frame in count():
        try:
            tiff.seek(frame)
        except EOFError:
            break
        except Exception as error:  # the pages before it are not lost
            return [*pages, partial(_fail, error)]
        check_page_count(frame + 1)
        if not tiff.tag_v2.get(TIFF_SUBFILE_TYPE, 0) & TIFF_PREVIEW_OR_MASK:  # type: ignore[attr-defined]
            pages.append(partial(_tiff_page, tiff, frame, turn))
    if not pages:
        raise BadImageError("only a preview can be read, as in a camera's raw file: export it as a JPEG")
    return pages


def _fail(error: Exception) -> np.ndarray:
    raise error


def _tiff_page(tiff: ImageFile.ImageFile, frame: int, turn: threading.Lock) -> np.ndarray:
    with turn:
        tiff.seek(frame)
        check_size(*tiff.size)
        across, down = map(float, tiff.info.get("dpi", (1, 1)))
        if 1.5 * down < across < 3 * down:  # a fax's pixels are twice as tall as wide
            return from_pillow(tiff.resize((tiff.width, round(tiff.height * across / down)), Image.Resampling.NEAREST))
        return from_pillow(tiff)
