"""Keeps Triton serving, and stops it without losing a request.

Triton neither restarts a dead model process nor, in the CPU build, reports it. So the whole server is replaced: while
that lasts its ports are closed, which every probe and client understands.
"""

from __future__ import annotations

import logging
import signal
import time
from collections.abc import Callable
from pathlib import Path

from signspot.serving.installation import Installation
from signspot.serving.triton import READY, Address, Triton
from signspot_client import SignspotError, protocol

ENTRANCES = (protocol.MODEL, protocol.PICTURE_MODEL)
TICK = 0.1
STOP_PATIENCE = 15.0

log = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, installation: Installation, repository: Path, address: Address, drain_seconds: float) -> None:
        self._installation, self._repository, self._address = installation, repository, address
        self._drain_seconds = drain_seconds
        self._signals = 0

    def run(self) -> None:
        """Returns after SIGTERM, SIGINT or SIGHUP. A second signal cuts the draining short."""
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, self._count_signal)
        while not self._signals:
            triton, patience = Triton(self._installation, self._repository, self._address), 0.0
            try:
                if self._serve(triton):
                    patience = STOP_PATIENCE
            finally:
                triton.stop(patience)

    def _count_signal(self, *_: object) -> None:
        self._signals += 1

    def _serve(self, triton: Triton) -> bool:
        """Whether this run ended in good order."""
        _wait(triton, lambda: self._signals > 0 or triton.affirms(READY))
        if self._signals:
            return False
        if not triton.intact:
            raise SignspotError("tritonserver could not start; its own messages are above")
        triton.watch_models()
        log.info("ready: gRPC on %s:%d, HTTP on %d, metrics on %d", *vars(self._address).values())
        _wait(triton, lambda: self._signals > 0)
        if not triton.intact:
            log.error("a process of the server died or keeps failing; restarting")
            return False
        return self._drain(triton)

    def _drain(self, triton: Triton) -> bool:
        """Triton's own shutdown fails the BLS calls of requests in flight, so the callers' models go first, alone."""
        log.info("draining")
        for model in ENTRANCES:
            (self._repository / model).rename(self._repository.with_name(f"withdrawn-{model}"))
        deadline = time.monotonic() + self._drain_seconds
        _wait(triton, lambda: _withdrawn(triton) or self._signals > 1 or time.monotonic() > deadline)
        if not (drained := _withdrawn(triton)):
            log.warning("stopping with requests unfinished")
        return drained and self._signals == 1


def _withdrawn(triton: Triton) -> bool:
    """The server calls itself unready while a model unloads, which lasts until its last request is answered."""
    return not any(triton.affirms(f"/v2/models/{model}/ready") for model in ENTRANCES) and triton.affirms(READY)


def _wait(triton: Triton, done: Callable[[], bool]) -> None:
    while triton.intact and not done():
        time.sleep(TICK)
