"""The embedded reader: the whole pipeline in this process."""

from __future__ import annotations

import os
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import cv2

from signspot.cores import usable_cores
from signspot.images import Decoder
from signspot.images.sources import Source, as_many, open_source
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights
from signspot.spotting.spotter import Spotter
from signspot_client import BadImageError, BadOptionError, Failure, Options, Page, Result
from signspot_client.sources import check_one_page, name_of
from signspot_client.streaming import ordered_map


class _Job(NamedTuple):
    source: str
    page: int
    decode: Decoder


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
        self._counting = threading.Lock()
        opened = Weights.open(weights)
        # Many pages go fastest with a core each, and one page with all of them. Graphs load on first use.
        self._one_core = Spotter(OnnxNetworks(opened, 1, device), opened)
        spreads = self.threads > 1 and device == "cpu"
        self._all_cores = Spotter(OnnxNetworks(opened, self.threads), opened) if spreads else self._one_core
        self._one_core.check(self.options)

    def read(self, source: Source) -> Page:
        """Reads one image. Raises `BadImageError` if it cannot."""
        pages = open_source(source)
        check_one_page(len(pages))
        return self._spot(self._all_cores, _Job(name_of(source), 1, pages[0]))

    def read_all(self, sources: Source | Iterable[Source]) -> Iterator[Result]:
        """A result for each image or page, in order. A bad input gives a `Failure` and stops nothing."""
        jobs = _jobs(as_many(sources))
        first_two = list(islice(jobs, 2))
        if len(first_two) < 2:
            yield from (self._attempt(self._all_cores, job) for job in first_two)
            return
        opencv_threads = cv2.getNumThreads()
        cv2.setNumThreads(1)
        try:
            yield from ordered_map(partial(self._attempt, self._one_core), chain(first_two, jobs), self.threads)
        finally:
            cv2.setNumThreads(opencv_threads)

    def _attempt(self, spotter: Spotter, job: _Job | Failure) -> Result:
        if isinstance(job, Failure):
            return job
        try:
            return self._spot(spotter, job)
        except BadImageError as error:
            return Failure(job.source, str(error))
        except MemoryError:
            return Failure(job.source, "not enough memory to read it")

    def _spot(self, spotter: Spotter, job: _Job) -> Page:
        counts: Counter[str] = Counter()
        page = spotter.spot(job.decode(), self.options, job.source, job.page, counts)
        with self._counting:
            self.counts.update(counts)
        return page


def _jobs(sources: Iterable[Source]) -> Iterator[_Job | Failure]:
    for source in sources:
        try:
            pages = open_source(source)
        except BadImageError as error:
            yield Failure(name_of(source), str(error))
        else:
            yield from (_Job(name_of(source), number, decode) for number, decode in enumerate(pages, start=1))
