"""The blocking client."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Self

from tritonclient.grpc import InferenceServerClient

from signspot_client.connection import Connection, only_page, results_of
from signspot_client.errors import BadImageError, ServerError
from signspot_client.results import Failure, Page, Result
from signspot_client.sources import Encoded, is_encoded, load_bytes, name_of
from signspot_client.streaming import ordered_map


class Client(Connection):
    """Reads through one or more signspot servers. Safe to call from many threads."""

    _channel_type = InferenceServerClient

    def read(self, source: Encoded) -> Page:
        """Reads one image. Raises `BadImageError` if it cannot."""
        return only_page(self._request(source, threading.Event()))

    def read_all(self, sources: Encoded | Iterable[Encoded]) -> Iterator[Result]:
        """A result for each image or page, in order. A bad input gives a `Failure` and stops nothing."""
        many: Any = [sources] if is_encoded(sources) else sources
        abandoned = threading.Event()  # or the retries of a caller who has left would hold up the process's exit
        try:
            for results in ordered_map(partial(self._results, abandoned), many, self._concurrency):
                yield from results
        finally:
            abandoned.set()

    def close(self) -> None:
        for channel in self._channels.values():
            channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _results(self, abandoned: threading.Event, source: Encoded) -> list[Result]:
        try:
            return self._request(source, abandoned)
        except (BadImageError, ServerError) as error:
            return [Failure(name_of(source), str(error))]

    def _request(self, source: Encoded, abandoned: threading.Event) -> list[Result]:
        data, attempts = load_bytes(source), self._attempts()
        while True:
            with attempts.attempt() as address:
                return results_of(self._infer(address, data, attempts.time_left), name_of(source))
            if abandoned.wait(attempts.pause):
                return []
