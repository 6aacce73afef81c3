"""Reads a file part by part. It makes no calls itself, so both clients share it.

Each call carries the whole file and the page to start at. So no server has to remember a document, and any of them can
carry on where another stopped.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from signspot_client import protocol
from signspot_client.errors import BadImageError
from signspot_client.failover import Attempts
from signspot_client.results import Failure, Page, Result
from signspot_client.sources import Encoded, check_one_page, load_bytes, name_of

ONE_PAGE = (b"\xff\xd8\xff", b"\x89PNG")  # how JPEG and PNG files start
PART_SECONDS = 2.0
READING_TO_SENDING = 4  # parts grow longer where the file is slow to send, which so takes a fifth of the time at most


class Reading:
    def __init__(self, source: Encoded, new_attempts: Callable[[], Attempts], timeout: float) -> None:
        self.data, self._name = load_bytes(source), name_of(source)
        self.model = protocol.PICTURE_MODEL if self.data.startswith(ONE_PAGE) else protocol.MODEL
        self._new_attempts, self._longest = new_attempts, timeout / 4
        self.finished, self._pages = False, 0
        self._ask(1, 0)

    def take(self, reply: Any) -> list[Result]:
        """The results in the reply to `part`, which then moves on."""
        results, progress = protocol.decode_results(reply.as_numpy(protocol.OUTPUT).tobytes(), self._name)
        self.finished, self._pages = progress is None, progress.pages if progress else len(results)
        if progress:
            self._ask(progress.next_page, time.monotonic() - self._asked - progress.seconds)
        return results

    def only_page(self, results: list[Result]) -> Page:
        check_one_page(self._pages)
        if isinstance(results[0], Failure):
            raise BadImageError(results[0].error)
        return results[0]

    def _ask(self, first: int, sending: float) -> None:
        self.part = protocol.Part(first, min(max(PART_SECONDS, READING_TO_SENDING * sending), self._longest))
        self.attempts, self._asked = self._new_attempts(), time.monotonic()
