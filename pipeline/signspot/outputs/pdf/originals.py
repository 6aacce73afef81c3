"""What a page of a PDF input holds already. PDFium is asked, since it drew the pixels that were read."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import shapely
from pikepdf import Matrix

from signspot.geometry.contour_fitting import contour_of
from signspot.geometry.contours import heights, midline
from signspot.images.lasting import FileData
from signspot.images.pdf import opened
from signspot_client import Page

MOST_LETTER_HEIGHTS = 5  # a letter that is larger than a word by more, as in a watermark, is not part of it
PIXEL_SLACK = 2  # a page's size in pixels is rounded


class Original(NamedTuple):
    from_pixels: Matrix
    written: set[int]  # the positions of the result's words that the page has as text


def original_of(data: FileData, page: Page) -> Original | None:
    """None if this PDF cannot be the one that was read."""
    with opened(data) as document:
        if page.page > len(document):
            return None
        sheet = document[page.page - 1]
        width, height = sheet.get_size()
        if not math.isclose(page.width / width, page.height / height, abs_tol=PIXEL_SLACK / min(width, height)):
            return None
        to_sheet = pdfium.PdfPosConv(sheet, (0, 0, page.width, page.height, 0)).to_page
        origin, right, down = np.array([to_sheet(0, 0), to_sheet(page.width, 0), to_sheet(0, page.height)])
        from_pixels = Matrix(*(right - origin) / page.width, *(down - origin) / page.height, *origin)
        text = sheet.get_textpage()
        letters = [text.get_charbox(index, loose=True) for index in range(text.count_chars())]
    return Original(from_pixels, _written(page, from_pixels, np.array(letters)) if letters and page.words else set())


def _written(page: Page, from_pixels: Matrix, letters: np.ndarray) -> set[int]:
    """Word by word, since a scan may have just a stamp or a page number as text."""
    a, b, c, d, *origin = from_pixels.shorthand
    contours = np.array([contour_of(np.array(word.polygon)) for word in page.words]) @ [[a, b], [c, d]] + origin
    words, met = shapely.STRtree(shapely.box(*letters.T)).query(shapely.linestrings(midline(contours)), "intersects")
    sizes = (letters[:, 2:] - letters[:, :2]).max(1)
    return set(words[sizes[met] <= MOST_LETTER_HEIGHTS * heights(contours)[words]].tolist())
