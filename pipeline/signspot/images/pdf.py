"""Renders the pages of a PDF with PDFium."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

import numpy as np
import pypdfium2 as pdfium

from signspot.images.decoder import Decoder
from signspot.images.lasting import FileData
from signspot.images.limits import check_page_count, check_size
from signspot_client.errors import BadImageError

TEXT_SCALE = 200 / 72  # pixels to a point
MAX_TEXT_PIXELS = 16_000_000  # A2 at that scale
MAX_SCAN_PIXELS = 64_000_000

_PDFIUM = threading.Lock()  # it must never run in two threads, even on different documents


def pdf_pages(data: FileData) -> list[Decoder]:
    with opened(data) as document:
        check_page_count(len(document))
        return [Decoder(partial(_render, data, index), partial(_pixels, data, index)) for index in range(len(document))]


@contextmanager
def opened(data: FileData) -> Iterator[pdfium.PdfDocument]:
    """Anew for each page: an open document keeps all that it has parsed."""
    with _PDFIUM:
        try:
            with closing(pdfium.PdfDocument(data if isinstance(data, bytes) else data.path)) as document:
                yield document
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise BadImageError("the PDF is encrypted: save a copy without the password") from error
            raise BadImageError(f"damaged PDF: {error}") from error


def _render(data: FileData, index: int) -> np.ndarray:
    with opened(data) as document:
        document.init_forms()  # or what was typed into a form is not drawn
        page = document[index]
        # PDFium's size is rounded up, so a scale a hair too large would add a row and blur a scan.
        scale = _scale(page) * (1 - 1e-6)
        with closing(page.render(scale, rev_byteorder=True, force_bitmap_format=pdfium.raw.FPDFBitmap_BGR)) as bitmap:
            return np.ascontiguousarray(bitmap.to_numpy())  # the buffer is Python's, and outlives the bitmap


def _pixels(data: FileData, index: int) -> int:
    with opened(data) as document:
        page = document[index]
        return round(math.prod(page.get_size()) * _scale(page) ** 2)


def _scale(page: pdfium.PdfPage) -> float:
    """A scan or a photo keeps its own pixels; text is drawn at 200 dpi."""
    area = math.prod(page.get_size())
    text_scale = min(TEXT_SCALE, math.sqrt(MAX_TEXT_PIXELS / area))
    scan_scale = 0.0
    for picture in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        width, height = picture.get_px_size()
        check_size(width or 1, height or 1)
        left, bottom, right, top = picture.get_bounds()
        if (covered := (right - left) * (top - bottom)) > area / 4:
            scan_scale = max(scan_scale, math.sqrt(min(width * height / covered, MAX_SCAN_PIXELS / area)))
    only_a_scan = scan_scale and [part.type for part in page.get_objects()] == [pdfium.raw.FPDF_PAGEOBJ_IMAGE]
    return scan_scale if only_a_scan else max(scan_scale, text_scale)
