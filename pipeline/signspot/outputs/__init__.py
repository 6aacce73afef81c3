"""The forms in which results are written."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, overload

from signspot.outputs.photos import Photos
from signspot_client import BadOptionError, Page, Result

if TYPE_CHECKING:
    from signspot.images.sources import Source
    from signspot.outputs.writer import Writer

# Each is imported when it is chosen, so that plain output loads no imaging library.
FORMATS = {
    "text": "plain:TextWriter",
    "jsonl": "plain:JsonLinesWriter",
    "csv": "plain:CsvWriter",
    "geojson": "geojson:GeoJsonWriter",
    "html": "report:ReportWriter",
    "pdf": "pdf.document:PdfWriter",
    "hocr": "hocr:HocrWriter",
    "alto": "alto:AltoWriter",
    "coco": "training_formats:CocoWriter",
    "paddle": "training_formats:PaddleWriter",
}


def writer_type(name: str) -> type[Writer]:
    if name not in FORMATS:
        raise BadOptionError(f"no format is called {name!r}: choose from {', '.join(FORMATS)}")
    return pkgutil.resolve_name(f"{__name__}.{FORMATS[name]}")


@overload
def export(  # type: ignore[overload-overlap]
    results: Page | Iterable[Result], format: Literal["pdf"], source: Source | None = None
) -> bytes: ...
@overload
def export(results: Page | Iterable[Result], format: str, source: Source | None = None) -> str: ...
def export(results: Page | Iterable[Result], format: str, source: Source | None = None) -> str | bytes:
    """The whole document that `signspot read --format` would write: bytes for a PDF, else text.

    A PDF and a report show the pictures, so they need `source` if the results were not read from a file.
    """
    results = [results] if isinstance(results, Page) else list(results)
    names = {result.source for result in results}
    photos = Photos(None if source is None else dict.fromkeys(names, source))
    document = writer_type(format)(names.pop() if len(names) == 1 else None, photos).document(results)
    return document if format == "pdf" else document.decode()
