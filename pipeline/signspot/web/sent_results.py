"""Results that a caller sends back, to have them in another format. They are trusted no more than any upload."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Iterator
from pathlib import Path
from typing import IO

import anyio

from signspot.images.limits import MAX_PIXELS
from signspot_client import BadOptionError, Page, Result
from signspot_client.errors import located
from signspot_client.saved import parse_saved

RESULTS = "results"
MAX_LINE_BYTES = 32 * 2**20


async def sent_results(file: IO[bytes], pages: int) -> AsyncGenerator[Result, None]:
    """`pages` is how many the file that was read has."""
    results = _checked(file, pages)
    while result := await anyio.to_thread.run_sync(next, results, None):
        yield result


def _checked(file: IO[bytes], pages: int) -> Iterator[Result]:
    file.seek(0)
    lines = (line.decode(errors="surrogateescape") for line in iter(lambda: file.readline(MAX_LINE_BYTES), b""))
    last = 0
    # With `complete`, a line that is cut short is an error.
    for count, (result, _, place) in enumerate(parse_saved(lines, Path(RESULTS), complete=dict), start=1):
        with located(place):
            if count > pages or (isinstance(result, Page) and not last < result.page <= pages):
                raise ValueError(f"give each page once and in order: the file has {pages}")
            if isinstance(result, Page):
                _check(result)
                last = result.page
        yield result
    if not last:
        raise BadOptionError(f"{RESULTS} holds no page")


def _check(page: Page) -> None:
    """So that a small upload cannot ask for a large answer."""
    if page.width * page.height > MAX_PIXELS:
        raise ValueError("the page is larger than any that is read")
    reach = 2 * max(page.width, page.height)
    for part in (*page.words, *page.lines, *page.blocks):
        if len(part.polygon) < 3 or max(map(abs, part.box)) > reach:
            raise ValueError("a polygon must have three points or more, near its page")
    if not all(0 <= word.confidence <= 1 for word in page.words):
        raise ValueError("a confidence is from 0 to 1")
    for groups in ([line.words for line in page.lines], page.rows):
        used = [position for group in groups for position in group]
        if len(set(used)) < len(used):
            raise ValueError("a word or a line is used twice")
