"""Which endpoint gets each attempt, and when to give up. It does no I/O, so both clients share it."""

from __future__ import annotations

import random
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from tritonclient.utils import InferenceServerException

from signspot_client import protocol
from signspot_client.errors import AccessError, BadOptionError, DeadlineError, ServerError, UnavailableError

FIRST_PAUSE = 0.05
LONGEST_PAUSE = 2.0
FIRST_CONTACT_PATIENCE = 2.0  # an address that has never answered is more likely mistyped than restarting
REST = 1.0  # an endpoint that failed is passed over for this long
# A draining server no longer finds its model, and a stopping one cancels its calls.
RETRIED = {"UNAVAILABLE", "NOT_FOUND", "CANCELLED"}


@dataclass
class Endpoint:
    address: str
    calls: int = 0
    last_chosen: float = 0.0
    resting_until: float = 0.0


class Endpoints:
    def __init__(self, addresses: Sequence[str]) -> None:
        self.all = [Endpoint(address) for address in addresses]
        self.reached = False
        self._lock = threading.Lock()

    @contextmanager
    def least_busy(self, avoid: set[str]) -> Iterator[Endpoint]:
        with self._lock:
            now = time.monotonic()
            endpoint = min(self.all, key=lambda e: (e.address in avoid, e.resting_until > now, e.calls, e.last_chosen))
            endpoint.calls += 1
            endpoint.last_chosen = now
        try:
            yield endpoint
        finally:
            with self._lock:
                endpoint.calls -= 1


class Attempts:
    """The tries for one image. Reading changes nothing on the server, so trying again is always safe."""

    def __init__(self, endpoints: Endpoints, timeout: float, retry_for: float) -> None:
        self._endpoints, self._timeout, self._retry_for = endpoints, timeout, retry_for
        self._deadline = time.monotonic() + timeout
        self._first_failure: float | None = None
        self._failed: set[str] = set()
        self._met_fault = False
        self._backoff = FIRST_PAUSE
        self.pause = 0.0  # to sleep before the next try

    @property
    def time_left(self) -> float:
        return max(self._deadline - time.monotonic(), 1e-3)

    @contextmanager
    def attempt(self) -> Iterator[str]:
        """Gives an address. Swallows a failure that deserves another try, and raises a typed error for any other."""
        with self._endpoints.least_busy(self._failed) as endpoint:
            try:
                yield endpoint.address
            except InferenceServerException as error:
                self._judge(endpoint, (error.status() or "").removeprefix("StatusCode."), error.message())
            else:
                self._endpoints.reached = True

    def _judge(self, endpoint: Endpoint, status: str, message: str) -> None:
        if status == "INVALID_ARGUMENT":
            raise BadOptionError(message.removeprefix(f"in ensemble '{protocol.PICTURE_MODEL}', "))
        if status in ("UNAUTHENTICATED", "PERMISSION_DENIED"):
            raise AccessError(f"{endpoint.address} refused access: {message}")
        if status == "DEADLINE_EXCEEDED":
            raise DeadlineError(f"no answer from {endpoint.address} within {self._timeout:g} s")
        if status not in RETRIED:
            if self._met_fault:
                raise ServerError(f"{endpoint.address} failed: {message}")
            self._met_fault = True  # it may be that one server's, so the image gets one more try
            self._failed.add(endpoint.address)
            return
        now = time.monotonic()
        endpoint.resting_until = now + REST
        self._first_failure = self._first_failure or now
        self._endpoints.reached |= protocol.QUEUE_FULL in message
        self._failed.add(endpoint.address)
        self.pause = 0.0
        if len(self._failed) < len(self._endpoints.all):
            return
        self._failed.clear()
        self.pause = self._backoff * random.uniform(0.5, 1)  # or refused callers would all come back together
        self._backoff = min(2 * self._backoff, LONGEST_PAUSE)
        patience = self._retry_for if self._endpoints.reached else min(self._retry_for, FIRST_CONTACT_PATIENCE)
        if now + self.pause > min(self._first_failure + patience, self._deadline):
            addresses = ", ".join(each.address for each in self._endpoints.all)
            raise UnavailableError(f"no server is available at {addresses}: {message}")
