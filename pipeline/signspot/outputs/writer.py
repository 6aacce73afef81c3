"""What every format has in common."""

from __future__ import annotations

import html
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from signspot.outputs.photos import Photos
from signspot_client import Block, Failure, Page, Result
from signspot_client.results import Polygon

# Controls would steer a terminal or break XML; surrogates stand for the bytes of a file name that is not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


class Writer:
    """Makes one document piece by piece, so that a long run is written as it goes."""

    suffix: str
    media_type = "text/plain"
    whole_files = False  # an output folder gets one for each input, not for each page

    def __init__(self, only_source: str | None = None, photos: Photos | None = None) -> None:
        """`only_source` is the input, if the document has just one."""
        self.only_source, self.photos = only_source, photos or Photos()
        self.page_count = 0

    def start(self) -> str:
        return ""

    def add(self, result: Result) -> str:
        if isinstance(result, Failure):
            return self.failure(result)
        self.page_count += 1
        return self.page(result)

    def end(self) -> str:
        return ""

    @contextmanager
    def writing(self, file: IO[bytes]) -> Iterator[Callable[[Result], None]]:
        """Gives a function that writes a result. A run that is interrupted still leaves a whole document."""

        def write(text: str) -> None:
            file.write(text.encode())
            file.flush()

        write(self.start())
        try:
            yield lambda result: write(self.add(result))
        finally:
            write(self.end())

    def document(self, results: Iterable[Result]) -> bytes:
        with self.writing(file := io.BytesIO()) as write:
            for result in results:
                write(result)
        return file.getvalue()

    def page(self, page: Page) -> str:
        raise NotImplementedError

    def failure(self, failure: Failure) -> str:
        """Most formats have no place for one."""
        return ""


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def markup(text: str) -> str:
    """Safe in the text and the attributes of HTML and XML."""
    return html.escape(printable(text))


def title_of(page: Page) -> str:
    if page.seconds is not None:
        minutes, tenths = divmod(round(page.seconds * 10), 600)
        return f"{page.source}, {minutes}:{tenths / 10:04.1f}"
    return page.source if page.page == 1 else f"{page.source}, page {page.page}"


def blocks_of(page: Page) -> tuple[Block, ...]:
    """The lines of a page that has no blocks make one."""
    if page.blocks or not page.lines:
        return page.blocks
    left, top, right, bottom = bounds(tuple(point for line in page.lines for point in line.polygon), page)
    return (Block(((left, top), (right, top), (right, bottom), (left, bottom)), page.rows),)


def pixel_points(polygon: Polygon, page: Page) -> list[tuple[int, int]]:
    """Whole pixels, inside the page."""
    return [(min(max(round(x), 0), page.width), min(max(round(y), 0), page.height)) for x, y in polygon]


def bounds(polygon: Polygon, page: Page) -> tuple[int, int, int, int]:
    """Left, top, right and bottom."""
    xs, ys = zip(*pixel_points(polygon, page), strict=True)
    return min(xs), min(ys), max(xs), max(ys)
