"""Answers one request: a file's bytes in, its pages out."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from signspot.images import Decoder, open_pages
from signspot.serving.bls import BlsNetworks
from signspot.serving.metrics import Metrics
from signspot.serving.settings import Settings
from signspot.spotter import Spotter
from signspot_client import BadImageError, Failure, Options, Result, protocol
from signspot_client.sources import load_bytes


class Service:
    def __init__(self, networks: BlsNetworks, settings: Settings, metrics: Metrics) -> None:
        self._networks, self._metrics = networks, metrics
        self._spotter = Spotter(networks, settings.weights)
        self._open_pages: Callable[[bytes], list[Decoder]] = open_pages
        if settings.on_device:
            from signspot.serving.device import Device  # imports torch, which only a GPU deployment has

            device = Device(settings.device)
            if "unbend" in settings.on_device:
                self._spotter = Spotter(networks, settings.weights, device.unbend)
            if "decode" in settings.on_device:
                self._open_pages = device.open_pages

    def read(self, data: bytes, parameters: dict[str, Any], abandoned: Callable[[], bool]) -> bytes:
        started, waited_before = time.perf_counter(), self._networks.seconds
        options = protocol.decode_options(parameters.get(protocol.OPTIONS_PARAMETER, "{}"))
        self._spotter.check(options)
        counts: Counter[str] = Counter()
        results = list(self._results(data, options, counts, abandoned))
        counts.update("bad_images" if isinstance(result, Failure) else "pages" for result in results)
        answer = protocol.encode_results(results)
        waited = self._networks.seconds - waited_before
        self._metrics.add({**counts, "network_seconds": waited, "host_seconds": time.perf_counter() - started - waited})
        return answer

    def _results(
        self, data: bytes, options: Options, counts: Counter[str], abandoned: Callable[[], bool]
    ) -> Iterator[Result]:
        try:
            pages = self._open_pages(load_bytes(data))
        except BadImageError as error:
            yield Failure("", str(error))
            return
        for number, decode in enumerate(pages, start=1):
            if abandoned():
                return
            try:
                yield self._spotter.spot(decode(), options, "", number, counts)
            except BadImageError as error:
                yield Failure("", str(error))
