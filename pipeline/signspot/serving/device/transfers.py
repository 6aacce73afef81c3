"""Starts a device, and moves tensors to it and between it and Triton."""

from __future__ import annotations

import ctypes
from functools import cache
from typing import Any

import numpy as np
import torch

from signspot_client import SignspotError

BLOCKING_SYNC = 0x04  # the driver's CU_CTX_SCHED_BLOCKING_SYNC


@cache
def started(name: str) -> torch.device:
    device = torch.device(name)
    if device.type == "cuda":
        if not torch.cuda.is_available():
            raise SignspotError("this repository is for a GPU, and PyTorch sees none")
        # By default a process that waits for the GPU spins, and so takes a whole core.
        ctypes.CDLL("libcuda.so.1").cuDevicePrimaryCtxSetFlags_v2(device.index or 0, BLOCKING_SYNC)
    return device


def sent(value: np.ndarray | torch.Tensor, device: torch.device) -> torch.Tensor:
    """Does not wait for the device's work."""
    tensor = torch.from_numpy(np.require(value, requirements=("C", "W"))) if isinstance(value, np.ndarray) else value
    return tensor.to(device, non_blocking=True)


def finish(device: torch.device) -> None:
    """Waits for the work that this thread has given the device."""
    if device.type == "cuda":
        torch.cuda.current_stream().synchronize()


def exported(tensor: torch.Tensor) -> Any:
    """A DLPack capsule. Triton reads it on a stream of its own, so the tensor must be complete."""
    tensor = tensor.contiguous()
    finish(tensor.device)
    return torch.utils.dlpack.to_dlpack(tensor)


def imported(capsule: Any) -> torch.Tensor:
    return torch.from_dlpack(capsule)
