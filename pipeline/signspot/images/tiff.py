"""The pages of a TIFF."""

from __future__ import annotations

import io
import math
import threading
from functools import partial
from itertools import count
from typing import NoReturn

import numpy as np
from PIL import Image
from PIL.TiffImagePlugin import TiffImageFile

from signspot.images.decoder import Decoder
from signspot.images.exif import capture_of
from signspot.images.limits import check_page_count, check_size
from signspot.images.pixels import from_pillow
from signspot_client.errors import BadImageError

SUBFILE_TYPE, PREVIEW_OR_MASK = 254, 0b101


def tiff_pages(data: bytes) -> list[Decoder]:
    tiff, turn = TiffImageFile(io.BytesIO(data)), threading.Lock()
    pages: list[Decoder] = []
    for frame in count():
        try:
            tiff.seek(frame)
        except EOFError:
            break
        except Exception as error:  # the pages before it are not lost
            return [*pages, Decoder(partial(_fail, error), partial(_fail, error))]
        check_page_count(frame + 1)
        if not tiff.tag_v2.get(SUBFILE_TYPE, 0) & PREVIEW_OR_MASK:
            decode, count_pixels = partial(_decode, tiff, frame, turn), partial(math.prod, _square_size(tiff))
            pages.append(Decoder(decode, count_pixels, capture=capture_of(tiff)))
    if not pages:
        raise BadImageError("only a preview can be read, as in a camera's raw file: export it as a JPEG")
    return pages


def _fail(error: Exception) -> NoReturn:
    raise error


def _square_size(tiff: TiffImageFile) -> tuple[int, int]:
    """A fax's pixels are twice as tall as wide."""
    across, down = map(float, tiff.info.get("dpi", (1, 1)))
    return tiff.width, round(tiff.height * across / down) if 1.5 * down < across < 3 * down else tiff.height


def _decode(tiff: TiffImageFile, frame: int, turn: threading.Lock) -> np.ndarray:
    with turn:
        tiff.seek(frame)
        size = _square_size(tiff)
        check_size(*size)
        return from_pillow(tiff if size == tiff.size else tiff.resize(size, Image.Resampling.NEAREST))
