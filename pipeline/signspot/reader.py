"""The embedded reader: the whole pipeline in this process."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from signspot.images import decode_pages
from signspot.onnx_networks import OnnxNetworks
from signspot.spotter import Spotter
from signspot.weights import Weights
from signspot_client import BadImageError, Failure, Options, Page, Result
from signspot_client.sources import Encoded, load_bytes, name_of
from signspot_client.streaming import ordered_map


class Reader:
    def __init__(
        self, options: Options | None = None, *, weights: str | os.PathLike[str] | None = None, threads: int = 2
    ) -> None:
        self.options, self._threads = options or Options(), threads
        opened = Weights.open(weights)
        self._spotter = Spotter(OnnxNetworks(opened), opened)
        self._spotter.check(self.options)

    def read(self, source: Encoded) -> Page:
        """Reads one image. Raises `BadImageError` if it cannot."""
        return self._spotter.spot(next(decode_pages(load_bytes(source))), self.options, name_of(source))

    def read_all(self, sources: Iterable[Encoded]) -> Iterator[Result]:
        """A result for each image or page, in order. A bad input gives a `Failure` and stops nothing."""
        return ordered_map(self._attempt, sources, self._threads)

    def _attempt(self, source: Encoded) -> Result:
        try:
            return self.read(source)
        except BadImageError as error:
            return Failure(name_of(source), str(error))
