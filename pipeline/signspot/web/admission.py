"""How many requests are let in, and how many of those are worked on at once."""

from __future__ import annotations

from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from typing import NamedTuple

import anyio
from fastapi import Request

from signspot.images import open_pages
from signspot.web.backends import Backend
from signspot.web.uploads import FILE, Upload, receive_uploads
from signspot_client import UnavailableError

OPENED_AT_ONCE = 2


class Turn(NamedTuple):
    """A request that may be worked on now."""

    name: str
    data: bytes
    pages: int
    uploads: dict[str, Upload]


class Admission:
    """A file that waits is not held in memory. Documents wait apart, so that photos pass them."""

    def __init__(self, backend: Backend, most: int) -> None:
        self._most, self._inside = most, 0
        self._opening = anyio.CapacityLimiter(OPENED_AT_ONCE)
        self._pictures = anyio.Semaphore(backend.pictures_at_once)
        self._documents = anyio.Semaphore(backend.documents_at_once)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Held from before the upload until the answer is sent."""
        if self._inside >= self._most:
            raise UnavailableError(f"{self._most} requests are under way already: try again soon")
        self._inside += 1
        try:
            yield
        finally:
            self._inside -= 1

    @asynccontextmanager
    async def turn(self, request: Request, fields: Collection[str] = (FILE,)) -> AsyncIterator[Turn]:
        with ExitStack() as stack:
            uploads = await receive_uploads(request, fields, stack)
            file = uploads[FILE]
            pages = await anyio.to_thread.run_sync(lambda: len(open_pages(file.content())), limiter=self._opening)
            async with self._pictures if pages == 1 else self._documents:
                yield Turn(file.name, await anyio.to_thread.run_sync(file.content), pages, uploads)
