"""The asyncio client."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from typing import Any, Self

from tritonclient.grpc.aio import InferenceServerClient

from signspot_client.connection import Connection, only_page, results_of
from signspot_client.errors import BadImageError, ServerError
from signspot_client.results import Failure, Page, Result
from signspot_client.sources import Encoded, is_encoded, load_bytes, name_of

Sources = Encoded | Iterable[Encoded] | AsyncIterable[Encoded]


class AsyncClient(Connection):
    """`Client` for asyncio. Make it inside the event loop that will use it."""

    _channel_type = InferenceServerClient

    async def read(self, source: Encoded) -> Page:
        return only_page(await self._request(source))

    async def read_all(self, sources: Sources) -> AsyncIterator[Result]:
        # Sources are drawn in a task of their own, so that a slow one (a camera) holds back no finished result.
        started: asyncio.Queue[asyncio.Task[list[Result]] | None] = asyncio.Queue()
        unfinished: deque[asyncio.Task[list[Result]]] = deque()
        room = asyncio.Semaphore(self._concurrency)

        async def start_all() -> None:
            try:
                async for source in _each(sources):
                    await room.acquire()
                    unfinished.append(asyncio.create_task(self._results(source)))
                    started.put_nowait(unfinished[-1])
            finally:
                started.put_nowait(None)

        starter = asyncio.create_task(start_all())
        try:
            while task := await started.get():
                results = await task
                unfinished.popleft()
                room.release()
                for result in results:
                    yield result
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

    async def _results(self, source: Encoded) -> list[Result]:
        try:
            return await self._request(source)
        except (BadImageError, ServerError) as error:
            return [Failure(name_of(source), str(error))]

    async def _request(self, source: Encoded) -> list[Result]:
        data, attempts = await asyncio.to_thread(load_bytes, source), self._attempts()
        while True:
            with attempts.attempt() as address:
                return results_of(await self._infer(address, data, attempts.time_left), name_of(source))
            await asyncio.sleep(attempts.pause)


async def _each(sources: Sources) -> AsyncIterator[Encoded]:
    many: Any = [sources] if is_encoded(sources) else sources
    if isinstance(many, AsyncIterable):
        async for source in many:
            yield source
    else:
        for source in many:
            yield source
