"""Opens image files with Pillow."""

from __future__ import annotations

import io
import math
import pkgutil
from functools import partial

import cv2
import numpy as np
from PIL import Image, ImageFile

from signspot.images.decoder import Decoder
from signspot.images.exif import capture_of
from signspot.images.formats import RASTERS, raster_format
from signspot.images.limits import check_size, our_pixel_limit
from signspot.images.pixels import from_pillow, orientation_of, upright
from signspot_client.errors import BadImageError


def raster_page(data: bytes) -> Decoder:
    """The first frame. Except in a TIFF, further ones are previews, depth maps or an animation."""
    header = open_raster(data)
    return Decoder(partial(decode_raster, data), partial(math.prod, header.size), capture=capture_of(header))


@our_pixel_limit()
def decode_raster(data: bytes, as_displayed: bool = True) -> np.ndarray:
    """Without `as_displayed`, the EXIF orientation is ignored."""
    image = open_raster(data)
    if (image.format, image.mode) != ("JPEG", "RGB"):
        return from_pillow(image, as_displayed)
    orientation, pixels = orientation_of(image) if as_displayed else 1, _decoded_in_place(image)
    del image  # and its copy of the pixels, before turning makes another
    return upright(pixels, orientation)


@our_pixel_limit()
def open_raster(data: bytes) -> ImageFile.ImageFile:
    """Reads only the header."""
    if (name := raster_format(data)) is None:
        raise BadImageError("not an image")
    image = pkgutil.resolve_name(RASTERS[name].plugin)(io.BytesIO(data))
    check_size(*image.size)
    image.decodermaxblock = len(data)  # in one call, during which other threads run
    return image


def _decoded_in_place(jpeg: ImageFile.ImageFile) -> np.ndarray:
    """Pillow keeps four bytes a pixel and is slow to copy them out, so it is given an array to decode into."""
    padded = np.zeros((jpeg.height, jpeg.width, 4), np.uint8)
    jpeg.im = Image.frombuffer("RGBX", jpeg.size, padded, "raw", "RGBX", 0, 1).im
    jpeg.load()
    return cv2.cvtColor(padded, cv2.COLOR_RGBA2RGB)
