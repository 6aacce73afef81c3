"""Runs many jobs at once and gives their results in order."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


def ordered_map(work: Callable[[Job], Outcome], jobs: Iterable[Job], workers: int) -> Iterator[Outcome]:
    """`ordered_chain`, for work that has one outcome."""
    return ordered_chain(lambda job: [work(job)], jobs, workers)


def ordered_chain(work: Callable[[Job], Iterable[Outcome]], jobs: Iterable[Job], workers: int) -> Iterator[Outcome]:
    """Gives each job's outcomes as they come. Takes only a few jobs ahead, so memory stays flat however many there are.

    If `jobs` raises, the outcomes of the jobs that it gave come first.
    """
    pool, closed = ThreadPoolExecutor(workers), threading.Event()
    pending: deque[SimpleQueue[Any]] = deque()  # each holds a job's outcomes, and then its finished future
    broken: list[Exception] = []

    def run(job: Job, outcomes: SimpleQueue[Any]) -> None:
        for outcome in work(job):
            if closed.is_set():
                return
            outcomes.put(outcome)

    try:
        for job in _until_broken(jobs, broken):
            pending.append(SimpleQueue())
            pool.submit(run, job, pending[-1]).add_done_callback(pending[-1].put)
            # More jobs than workers, so that one slow job does not leave the others idle.
            while pending and (not pending[0].empty() or len(pending) >= 4 * workers):
                yield from _drained(pending.popleft())
        while pending:
            yield from _drained(pending.popleft())
        if broken:
            raise broken[0]
    finally:
        closed.set()
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a slow server


def _until_broken(jobs: Iterable[Job], errors: list[Exception]) -> Iterator[Job]:
    try:
        for job in jobs:  # noqa: UP028, since `yield from` would close the caller's generator with this one
            yield job
    except Exception as error:
        errors.append(error)


def _drained(outcomes: SimpleQueue[Any]) -> Iterator[Any]:
    while not isinstance(outcome := outcomes.get(), Future):
        yield outcome
    outcome.result()
