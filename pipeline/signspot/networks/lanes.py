"""Spreads the batches of one picture over several threads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

Batch = TypeVar("Batch")
Outcome = TypeVar("Outcome")


class Lanes:
    """The small networks gain more from a batch on each core than from sharing each operator between cores."""

    def __init__(self, count: int = 1, cheap_calls: bool = True) -> None:
        """Without `cheap_calls`, no batch is divided just to fill the lanes."""
        self.count, self._parts = count, count if cheap_calls else 1
        self._pool = ThreadPoolExecutor(count)  # its threads start when first needed

    def share(self, total: int, least: int, most: int) -> int:
        """A size of batch, between `least` and `most`, that gives each lane some of `total`."""
        return min(max(-(-total // self._parts), least), most)

    def map(self, work: Callable[[Batch], Outcome], batches: Sequence[Batch]) -> list[Outcome]:
        """The caller is one of the lanes, since waking a thread takes as long as a small batch does."""
        waiting, outcomes = SimpleQueue[int | None](), dict[int, Outcome]()
        lanes = min(self.count, len(batches))
        for index in (*range(len(batches)), *[None] * lanes):
            waiting.put(index)

        def drain() -> None:
            while (index := waiting.get()) is not None:
                outcomes[index] = work(batches[index])

        helpers = [self._pool.submit(drain) for _ in range(lanes - 1)]
        try:
            if lanes:
                drain()
        finally:
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
        return [outcomes[index] for index in range(len(batches))]
