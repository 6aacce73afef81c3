"""The blocking client."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Self

from tritonclient.grpc import InferenceServerClient

from signspot_client.connection import Connection
from signspot_client.errors import BadImageError, ServerError
from signspot_client.parts import Reading
from signspot_client.results import Failure, Page, Result
from signspot_client.sources import Encoded, is_encoded, name_of
from signspot_client.streaming import ordered_chain


class Client(Connection):
    """Reads through one or more signspot servers. Safe to call from many threads."""

    _channel_type = InferenceServerClient

    def read(self, source: Encoded) -> Page:
        """Reads one image. Raises `BadImageError` if it cannot."""
        reading = self._reading(source)
        return reading.only_page(self._next_part(reading, threading.Event()))

    def read_all(self, sources: Encoded | Iterable[Encoded]) -> Iterator[Result]:
        """A result for each image or page, in order. A bad input gives a `Failure` and stops nothing."""
        many: Any = [sources] if is_encoded(sources) else sources
        abandoned = threading.Event()  # or the retries of a caller who has left would hold up the process's exit
        try:
            yield from ordered_chain(partial(self._results, abandoned), many, self._concurrency)
        finally:
            abandoned.set()

    def close(self) -> None:
        for channel in self._channels.values():
            channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _results(self, abandoned: threading.Event, source: Encoded) -> Iterator[Result]:
        try:
            reading = self._reading(source)
            while not (reading.finished or abandoned.is_set()):
                yield from self._next_part(reading, abandoned)
        except (BadImageError, ServerError) as error:
            yield Failure(name_of(source), str(error))

    def _next_part(self, reading: Reading, abandoned: threading.Event) -> list[Result]:
        while True:
            with reading.attempts.attempt() as address:
                return reading.take(self._infer(address, reading))
            if abandoned.wait(reading.attempts.pause):
                return []
