"""Makes a PDF page of a picture."""

from __future__ import annotations

import zlib
from typing import NamedTuple

import cv2
import numpy as np
import pikepdf
from pikepdf import Dictionary, Matrix, Name
from PIL import Image

from signspot.images.formats import raster_format
from signspot.images.pixels import orientation_of
from signspot.images.rasters import open_raster
from signspot.outputs.overlay import jpeg
from signspot.outputs.pdf.jpeg import bare_jpeg
from signspot.outputs.photos import MAX_SIDE, Photos
from signspot_client import Page

A4_HEIGHT, MAX_POINTS = 842, 14_400  # in points, of which an inch has 72
LEAST_DPI = 100  # cameras and screenshots state 72 or 96, whatever they show
LOSSY_FORMATS = {"JPEG", "WebP", "AVIF", "HEIC", "JPEG 2000"}
QUALITY = 92
# For each EXIF orientation, what turns a square of side 1 upright. A PDF's y runs upwards.
TURNS = {
    1: Matrix(),
    2: Matrix(-1, 0, 0, 1, 1, 0),
    3: Matrix(-1, 0, 0, -1, 1, 1),
    4: Matrix(1, 0, 0, -1, 0, 1),
    5: Matrix(0, -1, -1, 0, 1, 1),
    6: Matrix(0, -1, 1, 0, 0, 1),
    7: Matrix(0, 1, 1, 0, 0, 0),
    8: Matrix(0, 1, -1, 0, 1, 0),
}


class Coded(NamedTuple):
    """A picture as a PDF stores it."""

    data: bytes
    filter: Name
    size: tuple[int, int]
    channels: int
    bits: int = 8
    orientation: int = 1


class Sheet(NamedTuple):
    page: pikepdf.Page
    from_pixels: Matrix
    bytes_held: int


def add_picture(pdf: pikepdf.Pdf, page: Page, photos: Photos) -> Sheet:
    """The page is blank if its picture is gone."""
    pixels, data = photos.pixels(page), photos.content(page.source)
    header = open_raster(data) if pixels is not None and raster_format(data) else None
    notes = header.info if header else {}
    longer, dpi = max(page.width, page.height), float(notes.get("dpi", (0,))[0])
    points = max(min(longer * 72 / dpi, MAX_POINTS), 72) if dpi >= LEAST_DPI else A4_HEIGHT
    width, height = page.width * points / longer, page.height * points / longer
    box, resources = [0, 0, width, height], Dictionary()
    pdf.pages.append(pikepdf.Page(Dictionary(Type=Name.Page, MediaBox=box, Resources=resources)))
    sheet, from_pixels = pdf.pages[-1], Matrix(points / longer, 0, 0, -points / longer, 0, height)
    if pixels is None:
        return Sheet(sheet, from_pixels, 0)
    coded = (header and _as_it_is(data, header)) or _coded(pixels, raster_format(data) in LOSSY_FORMATS)
    image = pdf.make_stream(
        coded.data,
        Subtype=Name.Image,
        Filter=coded.filter,
        Width=coded.size[0],
        Height=coded.size[1],
        BitsPerComponent=coded.bits,
        ColorSpace=_colour_space(pdf, coded.channels, notes.get("icc_profile") or b""),
    )
    name = sheet.add_resource(image, Name.XObject, Name.Picture)
    placing = TURNS[coded.orientation] @ Matrix().scaled(width, height)
    sheet.contents_add(b"q %b cm %b Do Q" % (placing.encode(), name.unparse()))
    return Sheet(sheet, from_pixels, len(coded.data))


def _as_it_is(data: bytes, header: Image.Image) -> Coded | None:
    """A PDF holds a JPEG with no further loss."""
    if header.format != "JPEG" or header.mode not in ("L", "RGB") or not (bare := bare_jpeg(data)):
        return None
    return Coded(bare, Name.DCTDecode, header.size, len(header.mode), orientation=orientation_of(header))


def _coded(pixels: np.ndarray, lossy: bool) -> Coded:
    """Without loss unless the file had some, and in no more channels and bits than the picture uses."""
    height, width = pixels.shape[:2]
    if lossy and max(height, width) <= MAX_SIDE:
        return Coded(jpeg(Image.fromarray(pixels), QUALITY), Name.DCTDecode, (width, height), 3)
    grey, *others = cv2.split(pixels)
    if not all(np.array_equal(grey, other) for other in others):
        return Coded(zlib.compress(pixels.data), Name.FlateDecode, (width, height), 3)
    if cv2.inRange(grey, np.array(1), np.array(254)).any():
        return Coded(zlib.compress(grey.data), Name.FlateDecode, (width, height), 1)
    return Coded(zlib.compress(np.packbits(grey > 0, axis=1).data), Name.FlateDecode, (width, height), 1, bits=1)


def _colour_space(pdf: pikepdf.Pdf, channels: int, profile: bytes) -> pikepdf.Object:
    """A profile is kept if it is for such channels: phones take photos in more colours than sRGB has."""
    plain, signature = (Name.DeviceRGB, b"RGB ") if channels == 3 else (Name.DeviceGray, b"GRAY")
    if profile[16:20] != signature:
        return plain
    return pikepdf.Array([Name.ICCBased, pdf.make_stream(profile, N=channels, Alternate=plain)])
