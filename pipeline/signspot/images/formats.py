"""The file formats that are read. A file's content decides its format, never its name."""

from __future__ import annotations

import re
from typing import NamedTuple


class Format(NamedTuple):
    signature: bytes  # a pattern for the start of the file
    plugin: str  # Pillow's class for it
    suffixes: str
    telling: bool = True  # no other kind of file starts this way


# Only these: Pillow has others, which are rare in photo folders or start outside programs.
RASTERS = {
    "JPEG": Format(rb"\xff\xd8\xff", "PIL.JpegImagePlugin:JpegImageFile", ".jpg .jpeg .jpe .jfif .mpo"),
    "PNG": Format(rb"\x89PNG\r\n", "PIL.PngImagePlugin:PngImageFile", ".png .apng"),
    "WebP": Format(rb"RIFF....WEBP", "PIL.WebPImagePlugin:WebPImageFile", ".webp"),
    "AVIF": Format(rb"....ftyp(avi[fs]|m[is]f1.{4,28}avi[fs])", "signspot.images.avif:Avif", ".avif"),
    "HEIC": Format(rb"....ftyp(he[iv][cxms]|m[is]f1)", "pillow_heif:HeifImageFile", ".heic .heif .hif"),
    "GIF": Format(rb"GIF8[79]a", "PIL.GifImagePlugin:GifImageFile", ".gif"),
    "JPEG 2000": Format(rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51", "PIL.Jpeg2KImagePlugin:Jpeg2KImageFile", ".jp2 .j2k"),
    # Cameras' raw files start like a TIFF.
    "TIFF": Format(rb"II[*+]\0|MM\0[*+]", "PIL.TiffImagePlugin:TiffImageFile", ".tif .tiff", telling=False),
    "BMP": Format(rb"BM.{13}\0\0\0", "PIL.BmpImagePlugin:BmpImageFile", ".bmp"),
    "PNM": Format(rb"P[1-6]\s+[#\d]", "PIL.PpmImagePlugin:PpmImageFile", ".pbm .pgm .ppm .pnm", telling=False),
}
SUFFIXES = frozenset({".pdf", *(suffix for raster in RASTERS.values() for suffix in raster.suffixes.split())})
# By FFmpeg's name for each. No other of its formats is ever tried: some are lists of further files or addresses.
CONTAINERS = {
    "mov": rb"\0...(ftyp|moov|wide|free|skip)|....mdat",  # and MP4
    "matroska": rb"\x1a\x45\xdf\xa3",  # and WebM
    "avi": rb"RIFF....AVI ",
}
VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi"})
HEAD_BYTES = 1024  # a PDF's header may start anywhere in these


def raster_format(data: bytes) -> str | None:
    return next((name for name, raster in RASTERS.items() if re.match(raster.signature, data, re.DOTALL)), None)


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:HEAD_BYTES] and raster_format(data) is None


def container_format(head: bytes) -> str | None:
    """HEIC and AVIF photos start like an MP4."""
    names = (name for name, signature in CONTAINERS.items() if re.match(signature, head, re.DOTALL))
    return None if raster_format(head) or is_pdf(head) else next(names, None)


def is_video(head: bytes) -> bool:
    return container_format(head) is not None


def is_surely_image(head: bytes) -> bool:
    """For a file in a folder whose name says nothing."""
    name = raster_format(head)
    return RASTERS[name].telling if name else head.startswith(b"%PDF-")
