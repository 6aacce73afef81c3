"""What reads for the web API: a reader in this process, or a Triton server."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, Any, Protocol

import anyio

from signspot_client import Options, Result, UnavailableError

if TYPE_CHECKING:
    from signspot.reader import Reader

SERVED_AT_ONCE = 32  # enough for the server to fill its batches
RETRY_SECONDS = 2.0  # then the caller is told, rather than kept waiting
HEALTH_SECONDS = 5


class Backend(Protocol):
    options: Options  # for what a request leaves unsaid
    pictures_at_once: int
    documents_at_once: int

    def results(self, data: bytes, options: Options) -> AsyncGenerator[Result, None]:
        """Cancelling or closing it stops the work."""

    async def check(self) -> None:
        """Raises a `SignspotError` unless it can read."""

    async def aclose(self) -> None: ...


class EmbeddedBackend:
    documents_at_once = 2  # each takes every core

    def __init__(self, reader: Reader) -> None:
        self._reader, self.options = reader, reader.options
        self.pictures_at_once = reader.threads + 1  # one more, so that no core idles while an answer is written

    async def results(self, data: bytes, options: Options) -> AsyncGenerator[Result, None]:
        results = self._reader.with_options(options).read_all(data, stop := threading.Event())
        try:
            while result := await anyio.to_thread.run_sync(next, results, None, abandon_on_cancel=True):
                yield result
        finally:
            stop.set()

    async def check(self) -> None:
        pass

    async def aclose(self) -> None:
        pass


class ServedBackend:
    """Make it inside the event loop that will use it."""

    def __init__(self, endpoints: str, options: Options, **settings: Any) -> None:
        from signspot_client import AsyncClient  # slow to import

        self._client, self.options = AsyncClient(endpoints, options, retry_for=RETRY_SECONDS, **settings), options
        self.pictures_at_once = settings.get("concurrency", SERVED_AT_ONCE)
        self.documents_at_once = max(self.pictures_at_once // 4, 1)

    async def results(self, data: bytes, options: Options) -> AsyncGenerator[Result, None]:
        try:
            async for result in self._client.with_options(options).read_pages(data):
                yield result
        except asyncio.CancelledError:
            # gRPC raises one of its own, which the AnyIO scope that cancelled it would let pass.
            await anyio.lowlevel.checkpoint_if_cancelled()
            raise

    async def check(self) -> None:
        """Sends an empty file, since a proxy may pass nothing but reading."""
        with anyio.move_on_after(HEALTH_SECONDS):
            async for _ in self.results(b"", self.options):
                pass
            return
        raise UnavailableError(f"the server gave no answer within {HEALTH_SECONDS} s")

    async def aclose(self) -> None:
        await self._client.close()
