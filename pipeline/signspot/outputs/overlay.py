"""Draws a result: the photo with its words outlined, and next to it a faded copy with the words as they were read.

Labels on the photo itself would hide the next line of any sign, and each other.
"""

from __future__ import annotations

import io
import math

import numpy as np
from PIL import Image, ImageDraw

from signspot.geometry.contour_fitting import contour_of
from signspot.geometry.contours import heights, lengths, midline
from signspot.images.sources import Source
from signspot.outputs.fonts import drawable, font
from signspot.outputs.photos import Photos
from signspot_client import Page

MAX_PIXELS = 13_000_000
NOTEBOOK_PIXELS = 500_000
WIDE = 1.4  # the halves of a wider picture go one above the other
FADING = 0.88
MIN_TEXT_SIZE, MAX_TEXT_SIZE = 9, 200
UNSURE = 0.7
SURE_COLOUR, UNSURE_COLOUR = (0, 230, 120), (255, 100, 0)


def draw(page: Page, source: Source | None = None, *, max_pixels: int = MAX_PIXELS) -> Image.Image:
    """`source` is needed only if the page was not read from a file. `max_pixels` is for each half."""
    return draw_over(Photos(None if source is None else {page.source: source}).picture(page, max_pixels), page)


def draw_over(picture: Image.Image, page: Page) -> Image.Image:
    """`picture` may be smaller than the page."""
    outlined, faded = picture.copy(), Image.blend(picture, Image.new("RGB", picture.size, "white"), FADING)
    pen, scale = ImageDraw.Draw(outlined), np.divide(picture.size, (page.width, page.height))
    stroke = max(round(math.sqrt(picture.width * picture.height) / 450), 1)
    for word in page.words:
        polygon, colour = np.array(word.polygon) * scale, UNSURE_COLOUR if word.confidence < UNSURE else SURE_COLOUR
        pen.line([*polygon.ravel(), *polygon[0]], colour, stroke, "curve")
        _write(faded, drawable(word.text), contour_of(polygon), colour if word.confidence < UNSURE else (0, 0, 0))
    offset = (0, picture.height) if picture.width > WIDE * picture.height else (picture.width, 0)
    both = Image.new("RGB", (picture.width + offset[0], picture.height + offset[1]))
    both.paste(outlined)
    both.paste(faded, offset)
    return both


def notebook_picture(page: Page) -> bytes:
    return jpeg(draw(page, max_pixels=NOTEBOOK_PIXELS))


def jpeg(picture: Image.Image, quality: int = 85) -> bytes:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=quality)
    return file.getvalue()


def _write(picture: Image.Image, text: str, contour: np.ndarray, colour: tuple[int, ...]) -> None:
    """Along the word, and squeezed to its length."""
    spine = midline(contour)
    _, top, _, bottom = font(100).getbbox(text)
    size = round(min(max(85 * float(heights(contour)) / max(bottom - top, 60), MIN_TEXT_SIZE), MAX_TEXT_SIZE))
    left, top, right, bottom = map(round, font(size).getbbox(text))
    ink = Image.new("L", (right - left + 2, bottom - top + 2))
    ImageDraw.Draw(ink).text((1 - left, 1 - top), text, 255, font(size))
    length = min(max(0.88 * float(lengths(contour)), ink.width / 3), ink.width)
    ink = ink.resize((math.ceil(length), ink.height))
    across, down = spine[-1] - spine[0]
    ink = ink.rotate(-math.degrees(math.atan2(down, across)), Image.Resampling.BICUBIC, expand=True)
    x, y = spine.mean(0) - np.divide(ink.size, 2)
    picture.paste(colour, (round(x), round(y)), ink)
