"""Shares a stream of pages between threads, in batches, and gives their results in order."""

from __future__ import annotations

import math
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, NamedTuple, TypeVar

from signspot.spotting.batching import MAX_PICTURES, MAX_PIXELS, batch_length

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

BATCHES_AHEAD = 2  # for each thread, so that one slow batch leaves none of the others idle


class _Entry(NamedTuple, Generic[Job, Outcome]):
    job: Job
    pixels: int
    outcome: Future[Outcome]


def in_batches(
    work: Callable[[list[Job], bool], list[Outcome]], jobs: Iterable[tuple[Job, int]], threads: int
) -> Iterator[Outcome]:
    """`jobs` come with their pixels. `work` is also told whether its batch is all that there is to do.

    No job waits for a batch to fill. If `jobs` raises, the outcomes of those before it are given first.
    """
    waiting, unanswered = deque[_Entry[Job, Outcome]](), deque[_Entry[Job, Outcome]]()
    pool, lock, ahead = ThreadPoolExecutor(threads), threading.Lock(), BATCHES_AHEAD * threads

    def take_a_batch() -> None:
        with lock:
            count = min(batch_length(entry.pixels for entry in waiting), math.ceil(len(waiting) / threads))
            batch = [waiting.popleft() for _ in range(count)]
        try:
            outcomes = work([entry.job for entry in batch], len(unanswered) <= count) if batch else []
        except BaseException as error:
            for entry in batch:
                entry.outcome.set_exception(error)
        else:
            for entry, outcome in zip(batch, outcomes, strict=True):
                entry.outcome.set_result(outcome)

    def far_ahead() -> bool:
        count, pixels = len(unanswered), sum(entry.pixels for entry in unanswered)
        return count >= ahead * MAX_PICTURES or (count > ahead and pixels >= ahead * MAX_PIXELS)

    failure: list[Exception] = []
    try:
        for job, pixels in _until_error(jobs, failure):
            unanswered.append(_Entry(job, pixels, Future()))
            with lock:
                waiting.append(unanswered[-1])
            pool.submit(take_a_batch)
            while unanswered and (unanswered[0].outcome.done() or far_ahead()):
                yield unanswered[0].outcome.result()
                unanswered.popleft()
        while unanswered:
            yield unanswered[0].outcome.result()
            unanswered.popleft()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if failure:
        raise failure[0]


def _until_error(jobs: Iterable[Job], failure: list[Exception]) -> Iterator[Job]:
    try:
        yield from jobs
    except Exception as error:
        failure.append(error)
