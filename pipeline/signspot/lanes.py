"""Spreads the batches of one picture over several threads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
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
        return list((self._pool.map if min(self.count, len(batches)) > 1 else map)(work, batches))
