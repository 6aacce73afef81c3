"""The asyncio client."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Iterable
from typing import Any, Self

from tritonclient.grpc.aio import InferenceServerClient

from signspot_client.connection import Connection
from signspot_client.errors import BadImageError, ServerError
from signspot_client.parts import Reading
from signspot_client.results import Failure, Page, Result
from signspot_client.sources import Encoded, is_encoded, name_of

Sources = Encoded | Iterable[Encoded] | AsyncIterable[Encoded]
Results = asyncio.Queue[Result | None]  # of one source; None ends them


class AsyncClient(Connection):
    """`Client` for asyncio. Make it inside the event loop that will use it."""

    _channel_type = InferenceServerClient

    async def read(self, source: Encoded) -> Page:
        reading = await asyncio.to_thread(self._reading, source)
        return reading.only_page(await self._next_part(reading))

    async def read_pages(self, source: Encoded) -> AsyncGenerator[Result, None]:
        """`read_all` for one file, but a server's fault is raised, not given as a `Failure`."""
        reading = await asyncio.to_thread(self._reading, source)
        while not reading.finished:
            for result in await self._next_part(reading):
                yield result

    async def read_all(self, sources: Sources) -> AsyncIterator[Result]:
        # Sources are drawn in a task of their own, so that a slow one (a camera) holds back no finished result.
        started: asyncio.Queue[Results | None] = asyncio.Queue()
        unfinished: deque[asyncio.Task[None]] = deque()
        room = asyncio.Semaphore(self._concurrency)

        async def start_all() -> None:
            try:
                async for source in _each(sources):
                    await room.acquire()
                    results: Results = asyncio.Queue()
                    unfinished.append(asyncio.create_task(self._fill(results, source)))
                    started.put_nowait(results)
            finally:
                started.put_nowait(None)

        starter = asyncio.create_task(start_all())
        try:
            while results := await started.get():
                while result := await results.get():
                    yield result
                await unfinished.popleft()
                room.release()
            await starter
        finally:
            for pending in (starter, *unfinished):
                pending.cancel()
            await asyncio.gather(starter, *unfinished, return_exceptions=True)

    async def close(self) -> None:
        for channel in self._channels.values():
            await channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _fill(self, results: Results, source: Encoded) -> None:
        try:
            async for result in self.read_pages(source):
                results.put_nowait(result)
        except (BadImageError, ServerError) as error:
            results.put_nowait(Failure(name_of(source), str(error)))
        finally:
            results.put_nowait(None)

    async def _next_part(self, reading: Reading) -> list[Result]:
        while True:
            with reading.attempts.attempt() as address:
                return reading.take(await self._infer(address, reading))
            await asyncio.sleep(reading.attempts.pause)


async def _each(sources: Sources) -> AsyncIterator[Encoded]:
    many: Any = [sources] if is_encoded(sources) else sources
    if isinstance(many, AsyncIterable):
        async for source in many:
            yield source
    else:
        for source in many:
            yield source
