"""Writes a searchable PDF of any length: in parts on disk, which qpdf joins without loading their pictures."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pikepdf

from signspot.outputs.pdf.volumes import DocumentPart, Part, PicturePart
from signspot.outputs.photos import Photos
from signspot.outputs.writer import Writer
from signspot_client import Page, Result


class PdfWriter(Writer):
    suffix = ".pdf"
    media_type = "application/pdf"
    whole_files = True

    @contextmanager
    def writing(self, file: IO[bytes]) -> Iterator[Callable[[Result], None]]:
        """With no pages nothing is written, since a PDF must have one."""
        with tempfile.TemporaryDirectory(prefix="signspot-") as folder:
            parts = _Parts(Path(folder), self.photos)
            try:
                yield parts.add
            finally:
                if whole := parts.joined():
                    with whole.open("rb") as saved:
                        shutil.copyfileobj(saved, file)
                    file.flush()


class _Parts:
    def __init__(self, folder: Path, photos: Photos) -> None:
        self._folder, self._photos = folder, photos
        self._saved: list[Path] = []
        self._open: Part | None = None

    def add(self, result: Result) -> None:
        if not isinstance(result, Page) or (isinstance(self._open, DocumentPart) and self._open.take(result)):
            return
        if document := DocumentPart.starting_with(result, self._photos):
            self._turn_to(document)
        elif not (isinstance(self._open, PicturePart) and self._open.take(result)):
            self._turn_to(pictures := PicturePart(self._photos))
            pictures.take(result)

    def joined(self) -> Path | None:
        """A part that is alone keeps all that its PDF had, such as bookmarks."""
        self._turn_to(None)
        if len(self._saved) < 2:
            return next(iter(self._saved), None)
        whole = self._folder / "whole.pdf"
        pages = [{"file": str(path)} for path in self._saved]
        pikepdf.Job({"empty": "", "pages": pages, "keepFilesOpen": "n", "noWarn": "", "outputFile": str(whole)}).run()
        return whole

    def _turn_to(self, part: Part | None) -> None:
        finished, self._open = self._open, part
        if finished and len(finished.pdf.pages):
            finished.save(path := self._folder / f"{len(self._saved)}.pdf")
            self._saved.append(path)
