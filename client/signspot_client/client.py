"""The blocking client."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from typing import Self

from tritonclient.grpc import InferenceServerClient

from signspot_client.connection import Connection, first_page, results_of
from signspot_client.errors import BadImageError, ServerError
from signspot_client.results import Failure, Page, Result
from signspot_client.sources import Encoded, load_bytes, name_of
from signspot_client.streaming import ordered_map


class Client(Connection):
    """Reads through one or more signspot servers. Safe to call from many threads."""

    _channel_type = InferenceServerClient

    def read(self, source: Encoded) -> Page:
        """Reads one image. Raises `BadImageError` if it cannot."""
        return first_page(self._request(source))

    def read_all(self, sources: Iterable[Encoded]) -> Iterator[Result]:
        """A result for each image or page, in order. A bad input gives a `Failure` and stops nothing."""
        for results in ordered_map(self._results, sources, self._concurrency):
            yield from results

    def close(self) -> None:
        for channel in self._channels.values():
            channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _results(self, source: Encoded) -> list[Result]:
        try:
            return self._request(source)
        except (BadImageError, ServerError) as error:
            return [Failure(name_of(source), str(error))]

    def _request(self, source: Encoded) -> list[Result]:
        data, attempts = load_bytes(source), self._attempts()
        while True:
            with attempts.attempt() as address:
                return results_of(self._infer(address, data, attempts.time_left), name_of(source))
            time.sleep(attempts.pause)
