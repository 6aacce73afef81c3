"""Runs the networks as Triton models, through Business Logic Scripting (BLS)."""

from __future__ import annotations

import importlib
import threading
import time
from collections import Counter
from typing import Any

import numpy as np

from signspot.networks.interface import OPAQUE_OUTPUTS, OUTPUTS
from signspot.networks.lanes import Lanes
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.serving.settings import Settings
from signspot.serving.triton import UNHEALTHY
from signspot_client import ServerError

FAILURES_IN_A_ROW = 3


class NetworkDownError(Exception):
    """A network's model is broken. The caller should try again, and the supervisor, which reads the log, restarts."""


class BlsNetworks:
    """`triton` is `triton_python_backend_utils`, which works only inside Triton's processes."""

    def __init__(self, triton: Any, settings: Settings) -> None:
        self._triton, self._settings = triton, settings
        self._local = OnnxNetworks(settings.weights)
        # Only a GPU deployment has torch. It takes seconds to import, which the first request should not pay.
        self._torch: Any = importlib.import_module("torch") if settings.device else None
        self._failures: Counter[str] = Counter()
        self.side_step, self.lanes = settings.side_step, Lanes(settings.lanes, cheap_calls=False)
        self._counting = threading.Lock()
        self.seconds = self.cpu_seconds = 0.0  # spent in `run` so far, by all threads

    def run(self, name: str, **inputs: Any) -> dict[str, Any]:
        started, cpu_before = time.perf_counter(), time.thread_time()
        try:
            if name in self._settings.in_process:
                return self._local.run(name, **{key: self._array(value) for key, value in inputs.items()})
            return self._call(name, inputs)
        finally:
            with self._counting:
                self.seconds += time.perf_counter() - started
                self.cpu_seconds += time.thread_time() - cpu_before

    def _call(self, name: str, inputs: dict[str, Any]) -> dict[str, Any]:
        triton, outputs = self._triton, OUTPUTS[name]
        stays_on_gpu = self._settings.device == "cuda" and not OPAQUE_OUTPUTS.isdisjoint(outputs)
        memory = triton.TRITONSERVER_MEMORY_GPU if stays_on_gpu else triton.TRITONSERVER_MEMORY_CPU
        response = triton.InferenceRequest(
            model_name=name,
            inputs=[self._tensor(key, value) for key, value in inputs.items()],
            requested_output_names=list(outputs),
            preferred_memory=triton.PreferredMemory(memory, 0),
        ).exec()
        if response.has_error():
            raise self._failure(name, response.error().message())
        del self._failures[name]
        tensors = {tensor.name(): tensor for tensor in response.output_tensors()}
        return {key: tensors[key] if key in OPAQUE_OUTPUTS else self._array(tensors[key]).copy() for key in outputs}

    def _failure(self, name: str, message: str) -> Exception:
        """One failure may be the image's doing. Several in a row are the model's, as after a GPU fault."""
        self._failures[name] += 1
        if UNHEALTHY in message or self._failures[name] >= FAILURES_IN_A_ROW:
            return NetworkDownError(f"{name} {UNHEALTHY}: {message}")
        return ServerError(f"{name}: {message}")

    def _tensor(self, name: str, value: Any) -> Any:
        if isinstance(value, self._triton.Tensor):
            return value  # an opaque output, which has the same name as an input
        if isinstance(value, np.ndarray):
            return self._triton.Tensor(name, np.ascontiguousarray(value))
        return self._triton.Tensor.from_dlpack(name, value)

    def _array(self, value: Any) -> np.ndarray:
        if isinstance(value, np.ndarray):
            return value
        if self._torch is None:
            return value.as_numpy()
        return self._torch.from_dlpack(value.to_dlpack()).cpu().numpy()
