"""Runs the networks in this process, on ONNX Runtime."""

from __future__ import annotations

import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import onnxruntime

from signspot.networks.interface import OUTPUTS
from signspot.networks.lanes import Lanes
from signspot.networks.weights import Weights
from signspot_client import BadOptionError

onnxruntime.disable_telemetry_events()  # for a program that loaded it before signspot

SLOW_FUSIONS = ["SkipLayerNormFusion"]  # several times slower on a CPU than the two operators that it replaces
PROVIDERS: dict[str, tuple[str, dict[str, str]]] = {
    "cpu": ("CPUExecutionProvider", {}),
    # Nearly every photo has a shape of its own, so no time goes on trying kernels. TF32 would round coordinates.
    "cuda": ("CUDAExecutionProvider", {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}),
}


@cache
def _share_one_arena() -> None:
    """Otherwise each graph keeps the most memory that it ever needed."""
    arena = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", arena, 0, onnxruntime.OrtMemType.DEFAULT)
    with suppress(RuntimeError):  # the host program has registered one already, which serves as well
        onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


def _session_options(threads: int) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # it keeps a plan for every shape ever seen
    # Threads spin between a graph's many small operators, but must not go on into the next graph's time.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.use_env_allocators", "1")
    return options


class OnnxNetworks:
    """Safe to call from many threads. A graph is loaded when it is first needed."""

    side_step = 32

    def __init__(self, weights: Weights, threads: int = 1, device: str = "cpu") -> None:
        """The trunk shares each call between `threads`. The other networks get a batch for each of them."""
        if device not in PROVIDERS:
            raise BadOptionError(f"cannot use device {device!r}: choose from {', '.join(PROVIDERS)}")
        self._weights, self._provider = weights, PROVIDERS[device]
        self._sessions: dict[str, onnxruntime.InferenceSession] = {}
        self._loading = threading.Lock()
        self.lanes = Lanes(threads if device == "cpu" else 1)
        _share_one_arena()
        if device == "cuda":
            self._start_cuda()

    def run(self, name: str, **inputs: Any) -> dict[str, Any]:
        return dict(zip(OUTPUTS[name], self._session(name).run(OUTPUTS[name], inputs), strict=True))

    def _start_cuda(self) -> None:
        """ONNX Runtime would go on with the CPU, after only a warning."""
        if self._provider[0] not in onnxruntime.get_available_providers():
            raise BadOptionError("device cuda needs onnxruntime-gpu[cuda,cudnn], installed in place of onnxruntime")
        onnxruntime.preload_dlls()
        if self._provider[0] not in self._session("sampler").get_providers():
            raise BadOptionError("ONNX Runtime cannot start CUDA: it needs an NVIDIA GPU, its driver, and cuDNN")

    def _session(self, name: str) -> onnxruntime.InferenceSession:
        with self._loading:
            if name not in self._sessions:
                threads = self.lanes.count if name == "trunk" else 1
                self._sessions[name] = self._load(self._weights.graph_path(name), threads)
            return self._sessions[name]

    def _load(self, path: Path, threads: int) -> onnxruntime.InferenceSession:
        try:
            return onnxruntime.InferenceSession(
                path, _session_options(threads), [self._provider], disabled_optimizers=SLOW_FUSIONS, enable_fallback=0
            )
        except Exception as error:  # its errors share no narrower base
            raise BadOptionError(f"cannot load {path}: {error}") from error
