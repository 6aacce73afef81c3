"""Finds `tritonserver`, and prepares what its Python backend needs to run in this environment."""

from __future__ import annotations

import importlib.util
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import find_libpython

from signspot_client import SignspotError
from signspot_client.sources import MAX_BYTES

NO_GPU_MESSAGES = (b"pinned system memory", b"CudaDriverHelper", b"unable to create stream for")


@dataclass(frozen=True)
class Installation:
    command: list[str]
    environment: dict[str, str]
    harmless: tuple[bytes, ...] = ()  # log lines that hold any of these are dropped


def from_wheel(scratch: Path) -> Installation:
    """The CPU-only server in the nvidia-pytriton wheel. Its backend is put together in `scratch`."""
    package = importlib.util.find_spec("pytriton")
    if package is None or package.origin is None:
        raise SignspotError("signspot serve needs the [serve] extra, which holds tritonserver")
    home = Path(package.origin).with_name("tritonserver")
    version = "{}.{}".format(*sys.version_info)
    stub = home / "python_backend_stubs" / version / "triton_python_backend_stub"
    libpython = find_libpython.find_libpython()
    if not stub.is_file():
        raise SignspotError(f"the tritonserver in nvidia-pytriton does not support Python {version}")
    if libpython is None:
        raise SignspotError(f"Triton needs this Python's shared library: install libpython{version}")
    backend = scratch / "backends" / "python"
    backend.mkdir(parents=True)
    for file in (stub, *(path for path in (home / "backends" / "python").iterdir() if path.is_file())):
        (backend / file.name).symlink_to(file)
    (backend / f"libpython{version}.so.1.0").symlink_to(libpython)
    command = [str(home / "bin" / "tritonserver"), f"--backend-directory={backend.parent}", "--allow-gpu-metrics=false"]
    return Installation(command, _environment(LD_LIBRARY_PATH=backend), NO_GPU_MESSAGES)


def from_path() -> Installation:
    """The server in NVIDIA's image, which has the TensorRT backend."""
    if not (binary := shutil.which("tritonserver")):
        raise SignspotError("a TensorRT repository needs the tritonserver of NVIDIA's image: see docs/deploy.md")
    # Feature maps wait in this pool between the trunk and the stages; its default of 64 MiB holds four.
    pool = f"--cuda-memory-pool-byte-size=0:{2**30}"
    return Installation([binary, pool, f"--http-max-input-size={MAX_BYTES}"], _environment())


def _environment(**search_first: Path) -> dict[str, str]:
    # Triton's Python takes the packages of the first python3 on PATH, so this one need not be activated.
    search_first["PATH"] = Path(sys.executable).parent
    paths = {key: os.pathsep.join(filter(None, [str(path), os.getenv(key)])) for key, path in search_first.items()}
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
    return {**os.environ, **paths, **one_thread}
