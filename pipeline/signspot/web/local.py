"""Runs `signspot web` on a free loopback port for the length of a `with` block: for tests and benchmarks."""

from __future__ import annotations

import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Self

from signspot.serving.local import HOST, free_ports, wait_until
from signspot.serving.triton import http_request
from signspot_client import SignspotError


class LocalFront:
    def __init__(self, *flags: object) -> None:
        (self.port,) = free_ports(1)
        self.url = f"http://{HOST}:{self.port}"
        self._command = [sys.executable, "-m", "signspot", "web", f"--port={self.port}", *map(str, flags)]

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as cleanup:
            self._log = cleanup.enter_context(tempfile.NamedTemporaryFile())
            self.process = cleanup.enter_context(subprocess.Popen(self._command, stderr=self._log))
            cleanup.callback(self.process.terminate)
            wait_until(lambda: http_request(HOST, self.port, "GET", "/") or self.process.poll() is not None)
            if self.process.poll() is not None:
                raise SignspotError(f"the front did not start:\n{self.log}")
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    @property
    def log(self) -> str:
        return Path(self._log.name).read_text("utf-8", "replace")
