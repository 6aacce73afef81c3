"""The spotter's work: it answers a batch of requests, each a file of one page with options of its own."""

from __future__ import annotations

import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from signspot.images import Decoder, open_pages
from signspot.serving.bls import BlsNetworks
from signspot.serving.counters import Metrics
from signspot.serving.responses import UNHEALTHY, answer_of, refusal, send
from signspot.serving.settings import Settings
from signspot.serving.tensors import as_row, release, take_bytes
from signspot.spotting.batching import Decode, batch_length, decode_on_host, read_batch
from signspot.spotting.spotter import Spotter
from signspot_client import BadImageError, Failure, Options, Result, ServerError, UnavailableError, protocol
from signspot_client.sources import check_length, check_one_page

OPTIONS_INPUT = "options"
FAILURES_IN_A_ROW = 3
BATCH_PIXELS = 32_000_000  # more than in the embedded reader, since here each call to a network costs more
# After a batch, a spotter pauses for this share of the time that it took. The callers just answered are then back with
# their next requests, and the first of them does not take the spotter alone.
LINGER, LONGEST_LINGER = 0.03, 0.05

Outcome = Result | Exception


class _Job(NamedTuple):
    request: Any
    page: Decoder
    pixels: int


class Service:
    def __init__(self, triton: Any, settings: Settings) -> None:
        self._triton, self._metrics, self._counts = triton, Metrics(triton), Counter[str]()
        self._networks = BlsNetworks(triton, settings)
        self._spotter = Spotter(self._networks, settings.weights)
        self._failures = 0
        self._open_pages: Callable[[bytes], list[Decoder]] = open_pages
        self._decode: Decode = decode_on_host
        if settings.on_device:
            from signspot.serving.device import jpegs  # imports torch, which only a GPU deployment has

            self._decode = jpegs.DeviceDecoder(settings.device, self._counts, triton.Logger.log_warn)
            self._open_pages = jpegs.open_jpegs if "decode" in settings.on_device else open_pages

    def close(self) -> None:
        self._metrics.close()

    def answer(self, requests: list[Any]) -> None:
        """Each answer is sent as soon as it is known."""
        started, before = time.monotonic(), self._clocks()
        groups: dict[Options, list[_Job]] = defaultdict(list)
        for request in requests:
            try:
                options, page = self._opened(request)
                groups[options].append(_Job(request, page, page.pixels))
            except Exception as error:
                self._send(request, Failure("", str(error)) if isinstance(error, BadImageError) else error)
        for options, jobs in sorted(self._batches(groups), key=lambda batch: batch[1][-1].pixels):
            for job, outcome in zip(jobs, self._read([job.page for job in jobs], options), strict=True):
                self._send(job.request, outcome)
        self._metrics.add({**self._counts, **{name: now - before[name] for name, now in self._clocks().items()}})
        self._counts.clear()
        if len(requests) > 1:
            time.sleep(min(LINGER * (time.monotonic() - started), LONGEST_LINGER))

    def _opened(self, request: Any) -> tuple[Options, Decoder]:
        tensors = {tensor.name(): tensor for tensor in request.inputs()}
        image = tensors[protocol.INPUT]
        try:
            if OPTIONS_INPUT in tensors:
                options = _options(take_bytes(tensors[OPTIONS_INPUT]))
            else:
                options = _options(json.loads(request.parameters()).get(protocol.OPTIONS_PARAMETER, "{}"))
                check_length(image.as_numpy().size)  # a document's page comes decoded, and so may be larger
            self._spotter.check(options)
            pages = self._open_pages(image.as_numpy().tobytes())
        finally:
            release(image)
        check_one_page(len(pages))
        return options, pages[0]

    def _batches(self, groups: dict[Options, list[_Job]]) -> Iterator[tuple[Options, list[_Job]]]:
        """Each in order of size, so that a small photo need not wait for a large page."""
        for options, jobs in groups.items():
            jobs.sort(key=lambda job: job.pixels)
            while jobs:
                count = batch_length((job.pixels for job in jobs), BATCH_PIXELS)
                yield options, jobs[:count]
                del jobs[:count]

    def _read(self, pages: list[Decoder], options: Options) -> list[Outcome]:
        self._counts["batches"] += 1
        try:
            results = read_batch(self._spotter, pages, options, self._counts, self._decode)
        except Exception as error:
            if len(pages) == 1:
                return [self._blamed(error)]
            # Whichever picture caused it must not take the others with it.
            return [self._read([page], options)[0] for page in pages]
        self._failures *= all(isinstance(result, Failure) for result in results)
        return list(results)

    def _blamed(self, error: Exception) -> Exception:
        """One failure of a network or the device may be the picture's doing. Several in a row are the server's."""
        self._failures += isinstance(error, ServerError | RuntimeError)
        return UnavailableError(f"the spotter {UNHEALTHY}: {error}") if self._failures >= FAILURES_IN_A_ROW else error

    def _send(self, request: Any, outcome: Outcome) -> None:
        if isinstance(outcome, Exception):
            response = refusal(self._triton, outcome)
        else:
            self._counts["bad_images" if isinstance(outcome, Failure) else "pages"] += 1
            response = answer_of(self._triton, as_row(protocol.encode_results([outcome])))
        send(self._triton, request.get_response_sender(), response)

    def _clocks(self) -> dict[str, float]:
        spent = self._networks.spent
        host = time.process_time() - spent["cpu"]
        return {"host_seconds": host, "network_seconds": spent["clock"], "network_calls": spent["calls"]}


_options = lru_cache(maxsize=4)(protocol.decode_options)
