"""One run of the `tritonserver` process."""

from __future__ import annotations

import contextlib
import ctypes
import http.client
import os
import secrets
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import psutil

from signspot.serving.bls import MOST_CALLS
from signspot.serving.callers import HTTP_HEADER, HTTP_PORT_VARIABLE
from signspot.serving.installation import Installation
from signspot.serving.preflight import SHARED_MEMORY
from signspot.serving.responses import UNHEALTHY
from signspot_client import protocol

# Callers may read photos and see health, metadata and statistics. These would let them change the server.
CLOSED_APIS = "model-repository,shared-memory,trace,logging"
READY = "/v2/health/ready"
PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Address:
    host: str
    grpc_port: int
    http_port: int
    metrics_port: int


def http_request(host: str, port: int, method: str, path: str) -> bytes | None:
    """The body of a successful answer."""
    with contextlib.closing(http.client.HTTPConnection(host, port, timeout=5)) as connection:
        try:
            connection.request(method, path)
            response = connection.getresponse()
            return response.read() if response.status == http.HTTPStatus.OK else None
        except (OSError, http.client.HTTPException):
            return None


class Triton:
    def __init__(self, installation: Installation, repository: Path, address: Address) -> None:
        self._address = address
        self._stuck = False
        self._memory_prefix = f"signspot_{os.getpid()}_{secrets.token_hex(4)}_"
        self._models: list[psutil.Process] = []
        prctl = ctypes.CDLL(None).prctl
        self._process = subprocess.Popen(
            [*installation.command, *self._flags(repository)],
            env=installation.environment | {HTTP_PORT_VARIABLE: str(address.http_port)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            restore_signals=False,  # or a broken pipe would kill it before it has freed its shared memory
            start_new_session=True,  # Ctrl-C is for the supervisor, which drains first
            preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, signal.SIGTERM),  # no orphan if the supervisor is killed
        )
        self._relay = threading.Thread(target=self._relay_log, args=[installation.harmless], daemon=True)
        self._relay.start()

    def _relay_log(self, harmless: tuple[bytes, ...]) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as lines:
            for line in lines:
                self._stuck |= line.startswith(b"E") and UNHEALTHY.encode() in line
                if not any(text in line for text in harmless):
                    with contextlib.suppress(OSError):  # an unread pipe would block the server
                        os.write(sys.stderr.fileno(), line)

    def _flags(self, repository: Path) -> list[str]:
        closed = f"{CLOSED_APIS}:key={secrets.token_hex(16)}"  # a key that nobody is given
        flags = [
            f"--model-repository={repository}",
            # Polling lets the supervisor withdraw a model by removing its folder, and nobody load one by a request.
            "--model-control-mode=poll",
            "--repository-poll-secs=1",
            f"--http-restricted-api={closed}",
            f"--grpc-restricted-protocol={closed}",
            f"--http-header-forward-pattern=^({protocol.OPTIONS_PARAMETER}|{protocol.PART_PARAMETER}|{HTTP_HEADER})$",
            "--disable-auto-complete-config",
            "--log-info=false",
            "--exit-timeout-secs=10",
            "--reuse-grpc-port=false",
            "--grpc-http2-min-recv-ping-interval-without-data=5000",  # the client pings during long calls
            # Clients look a name up again only when a connection ends, and so find new replicas. Calls may finish.
            "--grpc-max-connection-age=60000",
            f"--backend-config=python,shm-region-prefix-name={self._memory_prefix}",
            "--backend-config=python,stub-timeout-seconds=120",
            f"--backend-config=python,thread-pool-size={MOST_CALLS + 8}",
            "--grpc-infer-allocation-pool-size=0",  # a pooled call keeps the memory of the largest file it carried
        ]
        for service in ("grpc", "http", "metrics"):
            flags += [f"--{service}-address={self._address.host}"]
            flags += [f"--{service}-port={getattr(self._address, f'{service}_port')}"]
        return flags

    def affirms(self, path: str) -> bool:
        host = "127.0.0.1" if self._address.host == "0.0.0.0" else self._address.host
        return http_request(host, self._address.http_port, "GET", path) is not None

    def watch_models(self) -> None:
        """Call once the models have loaded: `intact` then covers their processes too."""
        server = psutil.Process(self._process.pid)
        self._models = [server, *server.children()]

    @property
    def intact(self) -> bool:
        if self._stuck or self._process.poll() is not None:
            return False
        try:
            return all(each.status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED) for each in self._models)
        except psutil.NoSuchProcess:
            return False

    def stop(self, patience: float) -> None:
        """Leaves no process and no shared memory behind."""
        if patience:
            self._process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(patience)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._relay.join(5)  # the pipe closes when the last model process is gone, and can make no more regions
        for region in SHARED_MEMORY.glob(f"{self._memory_prefix}*"):
            region.unlink(missing_ok=True)
