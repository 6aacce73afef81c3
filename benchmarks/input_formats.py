"""Times the decoding of each input format, beside the decoding library alone on the same file."""

from __future__ import annotations

import io
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pillow_heif
import pypdfium2
from PIL import ExifTags, Image

from signspot.images import decode_pages

SIZE = (2048, 1536)
SAMPLE = Path(__file__).parents[1] / "docs/sample.jpg"


def encode(image: Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.copy().save(file, kind, **options)
    return file.getvalue()


def files() -> dict[str, bytes]:
    # With grain, so that it compresses like a photo.
    grain = np.random.default_rng(0).normal(0, 4, (SIZE[1], SIZE[0], 1))
    photo = Image.fromarray((np.asarray(Image.open(SAMPLE).resize(SIZE)) + grain).clip(0, 255).astype(np.uint8))
    grey, cut_out, sideways = photo.convert("L"), photo.copy(), Image.Exif()
    cut_out.putalpha(grey)
    sideways[ExifTags.Base.Orientation] = 6
    return {
        "JPEG": encode(photo, "JPEG", quality=85),
        "JPEG, turned by EXIF": encode(photo, "JPEG", quality=85, exif=sideways),
        "JPEG, CMYK": encode(photo.convert("CMYK"), "JPEG", quality=85),
        "PNG": encode(photo, "PNG"),
        "PNG, palette": encode(photo.quantize(), "PNG"),
        "PNG, 16-bit grey": encode(Image.fromarray(np.asarray(grey).astype(np.uint16) * 257), "PNG"),
        "PNG, transparent": encode(cut_out, "PNG"),
        "WebP": encode(photo, "WEBP"),
        "AVIF": encode(photo, "AVIF", speed=9),
        "HEIC": encode(photo, "HEIF", quality=50, enc_params={"preset": "ultrafast"}),
        "TIFF, LZW": encode(photo, "TIFF", compression="tiff_lzw"),
        "TIFF, 1-bit fax": encode(photo.convert("1", dither=Image.Dither.NONE), "TIFF", compression="group4"),
        "GIF": encode(photo, "GIF"),
        "BMP": encode(photo, "BMP"),
        "JPEG 2000": encode(photo, "JPEG2000", quality_layers=[20], irreversible=True),
        "PDF, a scan": encode(photo, "PDF", quality=85),
    }


def library_alone(data: bytes) -> object:
    return pypdfium2.PdfDocument(data)[0].render() if data.startswith(b"%PDF") else Image.open(io.BytesIO(data)).load()


def with_signspot(data: bytes) -> object:
    return list(decode_pages(data))


def milliseconds(work: Callable[[], object]) -> float:
    """Of processor time, since some decoders use several threads."""
    return 1000 * min(timeit.repeat(work, timer=time.process_time, number=1, repeat=7))


def main() -> None:
    pillow_heif.register_heif_opener()
    print("| Format | signspot, ms | Library alone, ms |\n|---|---|---|")
    for name, data in files().items():
        ours, theirs = (milliseconds(partial(decode, data)) for decode in (with_signspot, library_alone))
        print(f"| {name} | {ours:.0f} | {theirs:.0f} |", flush=True)


if __name__ == "__main__":
    main()
