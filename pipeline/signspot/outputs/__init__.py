"""The forms in which results are written."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterable
from typing import TYPE_CHECKING

from signspot_client import BadOptionError, Page, Result

if TYPE_CHECKING:
    from signspot.outputs.writer import Writer

# Each is imported when it is chosen, so that plain output loads no imaging library.
FORMATS = {
    "text": "plain:TextWriter",
    "jsonl": "plain:JsonLinesWriter",
    "csv": "plain:CsvWriter",
    "html": "report:ReportWriter",
    "hocr": "hocr:HocrWriter",
    "alto": "alto:AltoWriter",
    "coco": "labels:CocoWriter",
    "paddle": "labels:PaddleWriter",
}


def writer_type(name: str) -> type[Writer]:
    if name not in FORMATS:
        raise BadOptionError(f"no format is called {name!r}: choose from {', '.join(FORMATS)}")
    return pkgutil.resolve_name(f"{__name__}.{FORMATS[name]}")


def export(results: Page | Iterable[Result], format: str) -> str:
    """The whole document that `signspot read --format` would write."""
    results = [results] if isinstance(results, Page) else list(results)
    sources = {result.source for result in results}
    return writer_type(format)(sources.pop() if len(sources) == 1 else None).document(results)
