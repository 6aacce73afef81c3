"""Turns any Pillow image or array into upright RGB uint8 (height, width, 3)."""

from __future__ import annotations

import struct
from contextlib import suppress

import cv2
import numpy as np
from PIL import ExifTags, Image

from signspot.images.limits import check_size
from signspot_client.errors import BadImageError

STRIP_PIXELS = 250_000
# For each EXIF orientation, OpenCV's code for the flip that follows the swap of rows and columns, which 5 to 8 need.
FLIPS = {1: None, 2: 1, 3: -1, 4: 0, 5: None, 6: 1, 7: -1, 8: 0}
DARK, LIGHT = slice(0, 64), slice(192, 256)


def from_pillow(image: Image.Image, as_displayed: bool = True) -> np.ndarray:
    """Leaves `image` as it is. Without `as_displayed`, its EXIF orientation is ignored."""
    check_size(*image.size)
    image.load()
    orientation = orientation_of(image) if as_displayed else 1
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_stretched(np.asarray(image)))
    elif image.has_transparency_data:
        image = _flattened(image if image.mode == "RGBA" else image.convert("RGBA"))
    return upright(_rgb_array(image), orientation)


def from_array(array: np.ndarray) -> np.ndarray:
    """Grey (height, width), or (height, width, channels) in the order grey, grey and alpha, RGB or RGBA."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not (array.ndim == 2 or (array.ndim == 3 and 2 <= array.shape[2] <= 4)) or array.dtype.kind not in "buif":
        raise BadImageError(
            f"an array must hold numbers as (height, width) or (height, width, 1 to 4), not {array.dtype} {array.shape}"
        )
    check_size(array.shape[1], array.shape[0])
    array = np.ascontiguousarray(array if array.dtype == np.uint8 else _stretched(array))
    return array if array.shape[2:] == (3,) else from_pillow(Image.fromarray(array))


def orientation_of(image: Image.Image) -> int:
    # Viewers show a photo whose EXIF is damaged as it is stored. `ImageOps.exif_transpose` would raise.
    with suppress(SyntaxError, TypeError, ValueError, struct.error):
        if (orientation := image.getexif().get(ExifTags.Base.Orientation)) in FLIPS:
            return orientation
    return 1


def upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """May write over `pixels`."""
    if orientation >= 5:
        pixels = cv2.transpose(pixels)
    flip = FLIPS[orientation]
    return pixels if flip is None else cv2.flip(pixels, flip, pixels)


def _stretched(values: np.ndarray) -> np.ndarray:
    """To 8 bits by the range in use: 16-bit files often hold 12 bits, and floats run to 1 or to 255."""
    values = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    values -= min(values.min(), 0)
    values *= 255 / (values.max() or 1)
    return np.rint(values, out=values).astype(np.uint8)


def _flattened(image: Image.Image) -> Image.Image:
    """Onto a background against which the ink shows: white, black, or grey if there is both dark and light ink."""
    alpha = image.getchannel("A")
    if alpha.getextrema() == (255, 255):
        return image
    shades = image.convert("L").histogram(alpha.point([0] * 64 + [255] * 192))
    has_dark, has_light = (sum(shades[band]) > sum(shades) / 500 for band in (DARK, LIGHT))
    flat = Image.new("RGB", image.size, "white" if not has_light else "grey" if has_dark else "black")
    flat.paste(image, mask=alpha)
    return flat


def _rgb_array(image: Image.Image) -> np.ndarray:
    """Strip by strip, since `np.asarray` on the whole holds two more copies of it."""
    width, height = image.size
    pixels, rows = np.empty((height, width, 3), np.uint8), max(STRIP_PIXELS // width, 1)
    for top in range(0, height, rows):
        strip = image.crop((0, top, width, min(top + rows, height)))
        pixels[top : top + rows] = np.asarray(strip if strip.mode == "RGB" else strip.convert("RGB"))
    return pixels
