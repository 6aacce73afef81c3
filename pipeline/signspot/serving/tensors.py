"""Moves arrays, PyTorch's tensors and bytes to and from Triton's tensors.

Here and in the other modules, `triton` is `triton_python_backend_utils`, which works only inside Triton's processes.
"""

from __future__ import annotations

import ctypes
import mmap
from typing import Any

import numpy as np

from signspot.networks.interface import Tensors

LARGE = 8 * 2**20  # bytes. Smaller tensors leave their memory in the pool for the next request


def to_triton(triton: Any, values: Tensors) -> list[Any]:
    return [_tensor(triton, name, value) for name, value in values.items()]


def _tensor(triton: Any, name: str, value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return triton.Tensor(name, np.ascontiguousarray(value))
    from signspot.serving.device.transfers import exported

    return triton.Tensor.from_dlpack(name, exported(value))


def from_triton(tensor: Any) -> Any:
    """A view, which holds on to Triton's memory: an array, or PyTorch's tensor if it is on a GPU."""
    if tensor.is_cpu():
        return tensor.as_numpy()
    from signspot.serving.device.transfers import imported

    return imported(tensor.to_dlpack())


def as_row(data: bytes) -> np.ndarray:
    """A batch of one."""
    return np.frombuffer(data, np.uint8)[None]


def take_bytes(tensor: Any) -> bytes:
    """Spoils the tensor."""
    data = tensor.as_numpy().tobytes()
    release(tensor)
    return data


def release(tensor: Any) -> None:
    """Gives a large tensor's shared memory back to the system. Triton's pools grow and never shrink."""
    if tensor.as_numpy().nbytes > LARGE:
        shared = np.from_dlpack(tensor)  # `as_numpy` may give the array that was copied there
        start = -(-shared.ctypes.data // mmap.PAGESIZE) * mmap.PAGESIZE
        length = (shared.ctypes.data + shared.nbytes - start) // mmap.PAGESIZE * mmap.PAGESIZE
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), mmap.MADV_REMOVE)
