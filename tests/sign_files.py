"""One sign, saved in every way that people save pictures."""

import io
from functools import cache

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps

from pictures import encode, line, render

SIGN = render([*line("PHỞ BÒ", 240, 90, 64), *line("Open daily", 240, 220, 56)], (480, 320))
SIGN_TEXT = "PHỞ BÒ\nOpen daily"
OTHER = render(line("HOTEL", 200, 120, 64), (400, 240))

# What a camera stores under each EXIF orientation, by the standard's table of where row 0 and column 0 belong.
AS_STORED = {
    1: lambda a: a,
    2: lambda a: a[:, ::-1],
    3: lambda a: a[::-1, ::-1],
    4: lambda a: a[::-1],
    5: lambda a: a.swapaxes(0, 1),
    6: lambda a: a.swapaxes(0, 1)[::-1],
    7: lambda a: a.swapaxes(0, 1)[::-1, ::-1],
    8: lambda a: a.swapaxes(0, 1)[:, ::-1],
}


def oriented(kind, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stored = Image.fromarray(np.ascontiguousarray(AS_STORED[orientation](SIGN.array)))
    return heic(stored, exif=exif.tobytes()) if kind == "HEIC" else encode(stored, kind, exif=exif)


def heic(image, **options):
    file = io.BytesIO()
    pillow_heif.from_pillow(image).save(file, enc_params={"preset": "ultrafast"}, **options)
    return file.getvalue()


def on_transparency(colour):
    """Every pixel has the ink's colour, so the words are in the alpha channel alone."""
    image = Image.new("RGBA", SIGN.image.size, colour)
    image.putalpha(ImageOps.invert(SIGN.image.convert("L")))
    return image


def pages(kind, *images, **options):
    return encode(images[0], kind, save_all=True, append_images=[image.copy() for image in images[1:]], **options)


def _grey():
    return SIGN.image.convert("L")


def _bilevel():
    return SIGN.image.convert("1", dither=Image.Dither.NONE)


def _keyed():
    """Black ink on a colour, also black, that is marked transparent."""
    image = _bilevel().convert("L").point(lambda value: value // 255).convert("P")
    image.putpalette([0, 0, 0, 0, 0, 0])
    return image


_PLAIN = ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM", "JPEG2000", "PDF"]
# Each shows as black words on white.
_MAKERS = {
    **{kind: lambda kind=kind: SIGN.encode(kind) for kind in _PLAIN},
    **{f"JPEG turned {n}": lambda n=n: oriented("JPEG", n) for n in range(2, 9)},
    **{f"{kind} turned": lambda kind=kind: oriented(kind, 6) for kind in ("PNG", "WEBP", "AVIF", "TIFF", "HEIC")},
    "HEIC": lambda: heic(SIGN.image),
    "JPEG CMYK": lambda: encode(SIGN.image.convert("CMYK"), "JPEG"),
    "JPEG grey": lambda: encode(_grey(), "JPEG"),
    "JPEG progressive": lambda: SIGN.encode("JPEG", progressive=True),
    "JPEG with a video after it": lambda: SIGN.encode("JPEG") + b"\0\0\0\x18ftypmp42" + bytes(999),
    "JPEG with damaged EXIF": lambda: SIGN.encode("JPEG", exif=b"Exif\0\0XX*\0garbage"),
    "JPEG with a depth map": lambda: pages("MPO", SIGN.image, OTHER.image),
    "GIF animated": lambda: pages("GIF", SIGN.image, ImageOps.invert(SIGN.image)),
    "PNG palette": lambda: encode(SIGN.image.quantize(16)),
    "PNG grey": lambda: encode(_grey()),
    "PNG 1-bit": lambda: encode(_bilevel()),
    "PNG 16-bit grey": lambda: encode(Image.fromarray(np.asarray(_grey()).astype(np.uint16) * 257)),
    "PNG 12 bits in 16": lambda: encode(Image.fromarray(np.asarray(_grey()).astype(np.uint16) * 16)),
    "PNG 16-bit colour": lambda: cv2.imencode(".png", SIGN.array.astype(np.uint16) * 257)[1].tobytes(),
    "PNG black on transparency": lambda: encode(on_transparency("black")),
    "PNG grey on transparency": lambda: encode(on_transparency("black").convert("LA")),
    "PNG with a transparent colour": lambda: encode(_keyed(), transparency=1),
    "WEBP black on transparency": lambda: encode(on_transparency("black"), "WEBP"),
    "TIFF group 4": lambda: encode(_bilevel(), "TIFF", compression="group4"),
    "TIFF CMYK": lambda: encode(SIGN.image.convert("CMYK"), "TIFF", compression="tiff_lzw"),
    "TIFF Lab": lambda: encode(SIGN.image.convert("LAB"), "TIFF"),
    "TIFF float": lambda: encode(Image.fromarray(np.asarray(_grey(), np.float32) / 255), "TIFF"),
    "TIFF fax": lambda: encode(_grey().resize((480, 160)), "TIFF", dpi=(200, 100)),
    "PDF at 300 dpi": lambda: SIGN.encode("PDF", resolution=300),
    "PDF after a mail header": lambda: b"Content-Type: application/pdf\r\n\r\n" + SIGN.encode("PDF"),
}
VARIANTS = list(_MAKERS)


@cache
def variant(name):
    return _MAKERS[name]()
