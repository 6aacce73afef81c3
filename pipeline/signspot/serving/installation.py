"""Finds `tritonserver`, and prepares what its Python backend needs to run in this environment."""

from __future__ import annotations

import importlib.util
import os
import shutil
import sys
import venv
from dataclasses import dataclass
from pathlib import Path

import find_libpython

from signspot_client import SignspotError
from signspot_client.sources import MAX_BYTES

# Sheets, feature maps and crops pass between models in this pool. Its default of 64 MiB holds one batch.
GPU_POOL = f"--cuda-memory-pool-byte-size=0:{2**31}"
# An upload arrives in pieces of 64 KiB, which glibc gives back to the system only if it mapped each by itself. That
# would slow the models' arrays, so their processes go back to the thresholds that glibc would come to on its own.
THRIFTY_MALLOC = {"MALLOC_MMAP_THRESHOLD_": str(2**16)}
USUAL_MALLOC = f"import ctypes; ctypes.CDLL(None).mallopt(-3, {2**25}); ctypes.CDLL(None).mallopt(-1, {2**26})"
NO_GPU_MESSAGES = (b"pinned system memory", b"CudaDriverHelper", b"unable to create stream for")


@dataclass(frozen=True)
class Installation:
    command: list[str]
    environment: dict[str, str]
    harmless: tuple[bytes, ...] = ()  # log lines that hold any of these are dropped


def from_wheel(scratch: Path, on_gpu: bool) -> Installation:
    """The server in the nvidia-pytriton wheel, which has only the Python backend. That is put together in `scratch`."""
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
    environment = _environment(scratch, LD_LIBRARY_PATH=backend)
    return (
        Installation([*command, GPU_POOL], environment)
        if on_gpu
        else Installation(command, environment, NO_GPU_MESSAGES)
    )


def from_path(scratch: Path) -> Installation:
    """The server in NVIDIA's image, which has the TensorRT backend."""
    if not (binary := shutil.which("tritonserver")):
        raise SignspotError("a TensorRT repository needs the tritonserver of NVIDIA's image: see docs/deploy.md")
    return Installation([binary, GPU_POOL, f"--http-max-input-size={MAX_BYTES}"], _environment(scratch))


def _environment(scratch: Path, **search_first: Path) -> dict[str, str]:
    # Triton's Python takes the packages of the first python3 on PATH, and may ignore PYTHONPATH and the user's own
    # packages. So it is given a virtual environment that holds nothing but this process's search path.
    venv.create(python := scratch / "python", symlinks=True)
    folders = [str(Path(folder).absolute()) for folder in sys.path]
    lines = [f"import site; list(map(site.addsitedir, {folders!a}))", USUAL_MALLOC]
    (next(python.glob("lib/python*/site-packages")) / "signspot.pth").write_text("\n".join(lines))
    search_first["PATH"] = python / "bin"
    paths = {key: os.pathsep.join(filter(None, [str(path), os.getenv(key)])) for key, path in search_first.items()}
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
    return {**os.environ, **paths, **one_thread, **THRIFTY_MALLOC}
