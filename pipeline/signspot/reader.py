"""The embedded reader: the whole pipeline in this process."""

from __future__ import annotations

import copy
import os
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple, NoReturn

from signspot.cores import usable_cores
from signspot.images import Decoder
from signspot.images.sources import Source, as_many, is_video_source, open_source
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights
from signspot.spotting.batching import read_batch
from signspot.spotting.spotter import Spotter
from signspot.spotting.workers import in_batches
from signspot.video.mixed_sources import read_sources
from signspot_client import BadImageError, BadOptionError, Failure, Options, Page, Result
from signspot_client.sources import check_one_page, name_of


class _Job(NamedTuple):
    source: str
    number: int
    page: Decoder

    def named(self, result: Result) -> Result:
        if isinstance(result, Failure):
            return replace(result, source=self.source)
        return replace(result, source=self.source, page=self.number)


class Reader:
    """Reads paths, bytes, PIL images and RGB arrays. Safe to call from many threads."""

    def __init__(
        self,
        options: Options | None = None,
        *,
        weights: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        """`threads` defaults to the cores that the process may use. With `device="cuda"`, the networks run on a GPU."""
        self.options = options or Options()
        self.threads = usable_cores() if threads is None else threads
        if self.threads < 1:
            raise BadOptionError(f"threads must be 1 or more, not {threads}")
        self.counts: Counter[str] = Counter()  # the work done so far: see `Spotter.spot`
        self._under_way: list[None] = []  # an entry for each batch, of all callers
        self._counting, self._weights = threading.Lock(), Weights.open(weights)
        # Many pages go fastest with a core to each batch, and one page with all of them. Graphs load on first use.
        self._one_core = OnnxNetworks(self._weights, 1, device)
        self._all_cores = self._one_core.on_threads(self.threads)
        Spotter(self._one_core, self._weights).check(self.options)

    def with_options(self, options: Options) -> Reader:
        """A reader that shares this one's networks and `counts`."""
        Spotter(self._one_core, self._weights).check(options)
        reader = copy.copy(self)
        reader.options = options
        return reader

    def read(self, source: Source) -> Page:
        """Reads one image. Raises `BadImageError` if it cannot."""
        if is_video_source(source):
            raise BadImageError(
                "the file is a video: use read_all, which gives a page for each frame that shows a sign"
            )
        pages = open_source(source)
        check_one_page(len(pages))
        (result,) = self._read_batch(self._all_cores, [_Job(name_of(source), 1, pages[0])])
        if isinstance(result, Failure):
            raise BadImageError(result.error)
        return result

    def read_all(self, sources: Source | Iterable[Source], stop: threading.Event | None = None) -> Iterator[Result]:
        """A result for each image or page, and each frame that shows a video's sign best, in order.

        A bad input gives a `Failure` and stops nothing. Setting `stop`, from any thread, soon raises `CancelledError`
        here. It is also set when the reading ends.
        """
        abandoned = stop or threading.Event()

        def work(jobs: list[_Job], alone: bool) -> list[Result]:
            networks = self._all_cores if alone and not self._under_way else self._one_core
            return self._read_batch(networks.until(abandoned), jobs)

        def read_images(images: Iterable[Source]) -> Iterator[Result]:
            return in_batches(work, ((job, job.page.pixels) for job in _jobs(images)), self.threads)

        try:
            yield from read_sources(as_many(sources), read_images, self.options.region, self.threads, abandoned)
        finally:
            abandoned.set()

    def _read_batch(self, networks: OnnxNetworks, jobs: list[_Job]) -> list[Result]:
        counts: Counter[str] = Counter()
        self._under_way.append(None)
        try:
            results = read_batch(Spotter(networks, self._weights), [job.page for job in jobs], self.options, counts)
        finally:
            self._under_way.pop()
        with self._counting:
            self.counts.update(counts)
        return [job.named(result) for job, result in zip(jobs, results, strict=True)]


def _jobs(sources: Iterable[Source]) -> Iterator[_Job]:
    for source in sources:
        try:
            pages = open_source(source)
        except BadImageError as error:
            pages = [Decoder(partial(_fail, error), int)]
        yield from (_Job(name_of(source), number, page) for number, page in enumerate(pages, start=1))


def _fail(error: Exception) -> NoReturn:
    raise error
