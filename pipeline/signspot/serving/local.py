"""Runs `signspot serve` on free loopback ports for the length of a `with` block: for tests and benchmarks."""

from __future__ import annotations

import contextlib
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Self

import psutil
from tritonclient.grpc.model_config_pb2 import ModelInstanceGroup

from signspot.serving.counters import INTERVAL
from signspot.serving.repository import GPU_CONFIG, SPOTTER, read_config, write_model
from signspot.serving.triton import READY, http_request
from signspot_client import SignspotError

HOST = "127.0.0.1"
START_SECONDS = 600  # a GPU repository imports torch in every instance


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def wait_until(condition: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not true after {seconds} s")
        time.sleep(0.02)


def move_to_cpu(repository: Path) -> None:
    """Makes what `signspot export --cuda` wrote run the same code on CPU tensors, with two spotters."""
    for config in map(read_config, list(repository.glob(f"*/{GPU_CONFIG}"))):
        if "device" in config.parameters:
            config.parameters["device"].string_value = "cpu"
        for group in config.instance_group:
            group.CopyFrom(ModelInstanceGroup(kind="KIND_CPU", count=2 if config.name == SPOTTER else 1))
        del config.model_warmup[:]
        write_model(repository, config)


class LocalServer:
    def __init__(self, *flags: object) -> None:
        self.grpc_port, self.http_port, self.metrics_port = free_ports(3)
        self.endpoint = f"{HOST}:{self.grpc_port}"
        ports = [f"--{name}-port={getattr(self, f'{name}_port')}" for name in ("grpc", "http", "metrics")]
        self._command = [sys.executable, "-m", "signspot", "serve", *ports, *map(str, flags)]

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as cleanup:
            self._log = cleanup.enter_context(tempfile.NamedTemporaryFile())
            self.process = cleanup.enter_context(subprocess.Popen(self._command, stderr=self._log))
            for number in (signal.SIGTERM, signal.SIGINT):  # the second signal skips draining
                cleanup.callback(self.process.send_signal, number)
            wait_until(lambda: "signspot: ready" in self.log or self.process.poll() is not None, START_SECONDS)
            if self.process.poll() is not None:
                raise SignspotError(f"the server did not start:\n{self.log}")
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    @property
    def log(self) -> str:
        return Path(self._log.name).read_text("utf-8", "replace")

    @property
    def ready(self) -> bool:
        return http_request(HOST, self.http_port, "GET", READY) is not None

    def processes(self) -> list[psutil.Process]:
        """`tritonserver`, then its model processes."""
        return psutil.Process(self.process.pid).children(recursive=True)

    def settled_metrics(self) -> Counter[str]:
        """Waits until the spotters, which report now and then, have nothing more to add."""
        before = None
        while (now := Counter({name: n for name, n in self.metrics().items() if "signspot" in name})) != before:
            before = now
            time.sleep(3 * INTERVAL)
        return self.metrics()

    def metrics(self) -> Counter[str]:
        """Each value under its name with its labels, as Prometheus sees it."""
        lines = (http_request(HOST, self.metrics_port, "GET", "/metrics") or b"").decode().splitlines()
        pairs = (line.rsplit(" ", 1) for line in lines if line and not line.startswith("#"))
        return Counter({name: float(value) for name, value in pairs})
