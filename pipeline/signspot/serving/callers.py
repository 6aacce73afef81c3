"""Tells when the caller of a request has left."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import psutil

HTTP_PORT_VARIABLE = "SIGNSPOT_HTTP_PORT"
HTTP_HEADER = "host"  # every HTTP request has it, and the supervisor has Triton pass it on as a parameter


def departure(sender: Any, parameters: dict[str, Any]) -> Callable[[], bool]:
    """Triton cancels a gRPC call, but does not watch an HTTP connection while it waits for the answer.

    Nor does it say which connection that is. So the caller has left once all that were open now are closed.
    """
    if HTTP_HEADER not in map(str.lower, parameters):
        return sender.is_cancelled
    candidates = _http_callers()
    return lambda: candidates.isdisjoint(_http_callers())


def _http_callers() -> set[tuple[str, int]]:
    connections, port = psutil.Process(os.getppid()).net_connections("tcp"), int(os.environ[HTTP_PORT_VARIABLE])
    return {each.raddr for each in connections if each.status == psutil.CONN_ESTABLISHED and each.laddr.port == port}
