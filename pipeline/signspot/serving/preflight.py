"""Checks before Triton starts, since its own messages for these faults are obscure."""

from __future__ import annotations

import shutil
import socket
from pathlib import Path

from signspot_client import SignspotError

SHARED_MEMORY = Path("/dev/shm")
SHARED_MEMORY_A_PROCESS = 32 * 2**20


def check_ports(host: str, ports: dict[str, int]) -> None:
    """`ports` are keyed by the flag that sets each."""
    if len(set(ports.values())) < len(ports):
        raise SignspotError(f"{', '.join(ports)} must all differ")
    for flag, port in ports.items():
        if not 0 < port < 2**16:
            raise SignspotError(f"{flag} must be from 1 to 65535")
        try:
            socket.create_server((host, port)).close()
        except OSError as error:
            reason = str(error.strerror).partition(" (")[0].lower()
            raise SignspotError(f"cannot listen on {host}:{port}: {reason}; change {flag} or --host") from error


def check_shared_memory(processes: int) -> None:
    free, needed = shutil.disk_usage(SHARED_MEMORY).free, processes * SHARED_MEMORY_A_PROCESS
    if free < needed:
        raise SignspotError(
            f"{SHARED_MEMORY} has {free >> 20} MiB free and Triton needs at least {needed >> 20} MiB: "
            "give the container more, as with docker run --shm-size=2g"
        )
