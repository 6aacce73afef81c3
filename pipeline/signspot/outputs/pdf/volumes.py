"""The parts of a searchable PDF. Only one is in memory at a time."""

from __future__ import annotations

import io
import weakref
from contextlib import suppress
from pathlib import Path

import pikepdf

from signspot.images.lasting import FileData
from signspot.images.pdf import pdf_pages
from signspot.outputs.pdf.font import InvisibleFont
from signspot.outputs.pdf.originals import original_of
from signspot.outputs.pdf.picture_pages import add_picture
from signspot.outputs.pdf.text_layer import add_text
from signspot.outputs.photos import Photos
from signspot_client import BadImageError, Page

MAX_BYTES = 4 * 2**20  # of pictures in one part
MAX_PAGES = 200
VERSION = "1.5"  # the first in which any span may state its text


class Part:
    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self.pdf, self.font = pdf, InvisibleFont(pdf)

    def take(self, page: Page) -> bool:
        """Adds the page, if it belongs in this part."""
        raise NotImplementedError

    def save(self, path: Path) -> None:
        with self.pdf:
            self.font.complete()
            self.pdf.save(path, min_version=VERSION, fix_metadata_version=False, encryption=self.pdf.is_encrypted)


class PicturePart(Part):
    """New pages, one for each picture."""

    def __init__(self, photos: Photos) -> None:
        super().__init__(pikepdf.new())
        self._photos, self._bytes_held = photos, 0

    def take(self, page: Page) -> bool:
        if self._bytes_held >= MAX_BYTES or len(self.pdf.pages) >= MAX_PAGES:
            return False
        sheet = add_picture(self.pdf, page, self._photos)
        add_text(self.pdf, sheet.page, self.font, page, sheet.from_pixels)
        self._bytes_held += sheet.bytes_held
        return True


class DocumentPart(Part):
    """A whole PDF input. Its pages stay as they are, and those with a result get text."""

    def __init__(self, source: str, data: FileData, photos: Photos) -> None:
        file = io.BytesIO(data) if isinstance(data, bytes) else data.path.open("rb")  # pikepdf takes only UTF-8 paths
        weakref.finalize(self, file.close)
        super().__init__(pikepdf.open(file))
        self._source, self._data, self._photos, self._last = source, data, photos, 0
        self._sheets = list(self.pdf.pages)

    @classmethod
    def starting_with(cls, page: Page, photos: Photos) -> DocumentPart | None:
        """None unless the page's source is still its PDF, and qpdf finds the pages in it that PDFium did."""
        if not (data := photos.pdf(page.source)):
            return None
        with suppress(BadImageError, pikepdf.PdfError, pikepdf.PasswordError):
            part = original_of(data, page) and cls(page.source, data, photos)
            if part and len(part._sheets) == len(pdf_pages(data)) and part.take(page):
                return part
        return None

    def take(self, page: Page) -> bool:
        if page.source != self._source or page.page <= self._last or self._photos.pdf(page.source) != self._data:
            return False
        self._last = page.page
        with suppress(BadImageError):
            if original := original_of(self._data, page):
                add_text(self.pdf, self._sheets[page.page - 1], self.font, page, *original)
        return True
