"""Runs the networks in this process, on ONNX Runtime."""

from __future__ import annotations

import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import onnxruntime

from signspot.networks import OUTPUTS
from signspot.weights import Weights
from signspot_client import BadOptionError

onnxruntime.disable_telemetry_events()  # for a program that loaded it before signspot

SLOW_FUSIONS = ["SkipLayerNormFusion"]  # several times slower on a CPU than the two operators that it replaces


@cache
def _share_one_arena() -> None:
    """Otherwise each graph keeps the most memory that it ever needed."""
    arena = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", arena, 0, onnxruntime.OrtMemType.DEFAULT)
    with suppress(RuntimeError):  # the host program has registered one already, which serves as well
        onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


class OnnxNetworks:
    """Safe to call from many threads. A graph is loaded when it is first needed."""

    side_step = 32

    def __init__(self, weights: Weights, threads: int = 1) -> None:
        self._weights = weights
        self._sessions: dict[str, onnxruntime.InferenceSession] = {}
        self._loading = threading.Lock()
        self._options = onnxruntime.SessionOptions()
        self._options.intra_op_num_threads = threads
        self._options.enable_mem_pattern = False  # it keeps a plan for every shape ever seen
        # Threads spin between a graph's many small operators, but must not go on into the next graph's time.
        self._options.add_session_config_entry("session.force_spinning_stop", "1")
        self._options.add_session_config_entry("session.use_env_allocators", "1")
        _share_one_arena()

    def run(self, name: str, **inputs: Any) -> dict[str, Any]:
        return dict(zip(OUTPUTS[name], self._session(name).run(OUTPUTS[name], inputs), strict=True))

    def _session(self, name: str) -> onnxruntime.InferenceSession:
        with self._loading:
            if name not in self._sessions:
                self._sessions[name] = self._load(self._weights.graph_path(name))
            return self._sessions[name]

    def _load(self, path: Path) -> onnxruntime.InferenceSession:
        try:
            return onnxruntime.InferenceSession(
                path, self._options, ["CPUExecutionProvider"], disabled_optimizers=SLOW_FUSIONS
            )
        except Exception as error:  # its errors share no narrower base
            raise BadOptionError(f"cannot load {path}: {error}") from error
