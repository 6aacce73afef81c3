"""Spreads the parts of one call over several threads."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

Part = TypeVar("Part")
Outcome = TypeVar("Outcome")


class Lanes:
    """The small networks gain more from a part on each core than from sharing each operator between cores."""

    def __init__(self, count: int = 1) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count)  # its threads start when first needed

    def map(self, work: Callable[[Part], Outcome], parts: Sequence[Part]) -> list[Outcome]:
        """The caller is one of the lanes, since waking a thread takes as long as a small part does."""
        waiting, outcomes = deque(range(len(parts))), dict[int, Outcome]()

        def take() -> int | None:
            with suppress(IndexError):
                return waiting.popleft()
            return None

        def drain() -> None:
            while (index := take()) is not None:
                outcomes[index] = work(parts[index])

        helpers = [self._pool.submit(drain) for _ in range(min(self.count, len(parts)) - 1)]
        try:
            drain()
        finally:
            waiting.clear()  # after an error or Ctrl-C, the helpers finish only what they have in hand
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
        return [outcomes[index] for index in range(len(parts))]
