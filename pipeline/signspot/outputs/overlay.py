"""Draws a result over its photo."""

from __future__ import annotations

import io
import math

import numpy as np
from PIL import Image, ImageDraw

from signspot.images.sources import Source
from signspot.outputs.fonts import font
from signspot.outputs.photos import Photos
from signspot_client import Page

MAX_PIXELS = 13_000_000
UNSURE = 0.7
SURE_COLOUR, UNSURE_COLOUR = (0, 110, 220), (215, 85, 0)


def draw(page: Page, source: Source | None = None, *, max_pixels: int = MAX_PIXELS) -> Image.Image:
    """The photo with each word outlined and labelled. `source` is needed only if it was not read from a file."""
    return draw_over(Photos(None if source is None else {page.source: source}).picture(page, max_pixels), page)


def draw_over(picture: Image.Image, page: Page) -> Image.Image:
    """Changes `picture`, which may be smaller than the page."""
    pen, scale = ImageDraw.Draw(picture, "RGBA"), np.divide(picture.size, (page.width, page.height))
    unit = math.sqrt(picture.width * picture.height) / 600  # about a pixel, when the picture fills a window
    polygons = [np.array(word.polygon) * scale for word in page.words]
    colours = [UNSURE_COLOUR if word.confidence < UNSURE else SURE_COLOUR for word in page.words]
    for polygon, colour in zip(polygons, colours, strict=True):
        pen.line([*polygon.ravel(), *polygon[0]], colour, max(round(unit), 1), "curve")
    for word, polygon, colour in zip(page.words, polygons, colours, strict=True):
        word_height = math.dist(polygon[0], polygon[-1])
        _label(pen, word.text, polygon.min(0), round(max(min(0.6 * word_height, 20 * unit), 11)), colour, picture.width)
    return picture


def jpeg(picture: Image.Image, quality: int = 85) -> bytes:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=quality)
    return file.getvalue()


def _label(
    pen: ImageDraw.ImageDraw, text: str, corner: np.ndarray, size: int, colour: tuple[int, ...], max_right: int
) -> None:
    """A tag that stands on the word's top left corner, and stays inside the picture."""
    left, top, right, bottom = font(size).getbbox(text)
    width, height = right - left + 4, bottom - top + 4
    x, y = max(min(corner[0], max_right - width), 0), max(corner[1] - height, 0)
    pen.rectangle((x, y, x + width, y + height), (*colour, 220))
    pen.text((round(x + 2 - left), round(y + 2 - top)), text, "white", font(size))
