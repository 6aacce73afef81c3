"""Answers one request: a file's bytes in, its pages out."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable
from itertools import takewhile
from typing import Any

from signspot.images import Decoder, open_pages
from signspot.networks.lanes import Lanes
from signspot.serving.bls import BlsNetworks
from signspot.serving.metrics import Metrics
from signspot.serving.settings import Settings
from signspot.spotting.spotter import Spotter
from signspot_client import BadImageError, Failure, Options, Result, protocol
from signspot_client.sources import load_bytes


class Service:
    def __init__(self, networks: BlsNetworks, settings: Settings, metrics: Metrics) -> None:
        self._networks, self._metrics = networks, metrics
        self._spotter = Spotter(networks, settings.weights)
        self._page_lanes = Lanes(settings.lanes)  # apart from the networks' own, which a page waits for
        self._open_pages: Callable[[bytes], list[Decoder]] = open_pages
        if settings.on_device:
            from signspot.serving.device import Device  # imports torch, which only a GPU deployment has

            device = Device(settings.device)
            if "unbend" in settings.on_device:
                self._spotter = Spotter(networks, settings.weights, device.unbend)
            if "decode" in settings.on_device:
                self._open_pages = device.open_pages

    def read(self, data: bytes, parameters: dict[str, Any], abandoned: Callable[[], bool]) -> bytes:
        before = self._clocks()
        options = protocol.decode_options(parameters.get(protocol.OPTIONS_PARAMETER, "{}"))
        self._spotter.check(options)
        counts: Counter[str] = Counter()
        results = self._results(data, options, counts, abandoned)
        counts.update("bad_images" if isinstance(result, Failure) else "pages" for result in results)
        answer = protocol.encode_results(results)
        self._metrics.add({**counts, **{name: now - before[name] for name, now in self._clocks().items()}})
        return answer

    def _clocks(self) -> dict[str, float]:
        host = time.process_time() - self._networks.cpu_seconds
        return {"host_seconds": host, "network_seconds": self._networks.seconds}

    def _results(
        self, data: bytes, options: Options, counts: Counter[str], abandoned: Callable[[], bool]
    ) -> list[Result]:
        try:
            pages = self._open_pages(load_bytes(data))
        except BadImageError as error:
            return [Failure("", str(error))]

        def read_page(index: int) -> tuple[Result, Counter[str]]:
            work: Counter[str] = Counter()
            try:
                return self._spotter.spot(pages[index](), options, "", index + 1, work), work
            except BadImageError as error:
                return Failure("", str(error)), work

        results = []
        lanes = self._page_lanes.count
        for start in takewhile(lambda _: not abandoned(), range(0, len(pages), lanes)):
            for result, work in self._page_lanes.map(read_page, range(len(pages))[start : start + lanes]):
                results.append(result)
                counts.update(work)
        return results
