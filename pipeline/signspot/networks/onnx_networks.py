"""Runs the networks in this process, on ONNX Runtime."""

from __future__ import annotations

import copy
import math
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from signspot.networks.interface import Tensors
from signspot.networks.lanes import Lanes
from signspot.networks.weights import Weights
from signspot_client import BadOptionError

onnxruntime.disable_telemetry_events()  # for a program that loaded it before signspot

# Numbers in the inputs of one run on a CPU. More fall out of its cache; fewer are not worth another thread.
MOST_INPUT, LEAST_INPUT = 500_000, 30_000
# The stages work out a number for each contour, which ONNX Runtime rounds otherwise where rows do not fill a vector.
VECTOR_ROWS = 4
SLOW_FUSIONS = ["SkipLayerNormFusion"]  # several times slower on a CPU than the two operators that it replaces
PROVIDERS: dict[str, tuple[str, dict[str, str]]] = {
    "cpu": ("CPUExecutionProvider", {}),
    # Nearly every photo has a shape of its own, so no time goes on trying kernels. TF32 would round coordinates.
    "cuda": ("CUDAExecutionProvider", {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}),
}

_ONE_LANE = Lanes()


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
        """The trunk shares each sheet between `threads`. The other networks give each of them a part of a call."""
        if device not in PROVIDERS:
            raise BadOptionError(f"cannot use device {device!r}: choose from {', '.join(PROVIDERS)}")
        self._weights, self._provider, self._on_cpu = weights, PROVIDERS[device], device == "cpu"
        self._sessions: dict[tuple[str, int], onnxruntime.InferenceSession] = {}
        self._loading, self._abandoned = threading.Lock(), threading.Event()
        self._lanes = Lanes(threads if self._on_cpu else 1)
        # ONNX Runtime rounds a line reader's row otherwise in company. A strip is large enough to run alone.
        readers = [member for member in weights.members.values() if member.settings.get("reads_lines")]
        self._row_by_row = {member.graph for member in readers if self._on_cpu}
        _share_one_arena()
        if not self._on_cpu:
            self._start_cuda()

    def on_threads(self, threads: int) -> OnnxNetworks:
        """The same networks, with each call spread over so many cores."""
        networks = copy.copy(self)
        networks._lanes = Lanes(threads if self._on_cpu else 1)
        return networks

    def until(self, abandoned: threading.Event) -> OnnxNetworks:
        """The same networks, whose calls raise `CancelledError` soon after `abandoned` is set."""
        networks = copy.copy(self)
        networks._abandoned = abandoned
        return networks

    def run(self, name: str, **inputs: Any) -> Tensors:
        """One run of one graph."""
        if self._abandoned.is_set():
            raise CancelledError
        session = self._session(name)
        return dict(zip([output.name for output in session.get_outputs()], session.run(None, inputs), strict=True))

    def run_all(self, name: str, feeds: Sequence[Tensors]) -> list[Tensors]:
        share = sum(map(_size, feeds)) / self._lanes.count
        most = min(max(share, LEAST_INPUT), MOST_INPUT) if self._on_cpu else math.inf
        groups = [divided(feed, 1 if name in self._row_by_row else most) for feed in feeds]
        lanes = self._lanes if self._threads(name) == 1 else _ONE_LANE
        outputs = iter(lanes.map(partial(self._run_part, name), [part for parts in groups for part in parts]))
        return [joined([next(outputs) for _ in parts]) for parts in groups]

    def sample(self, features: Sequence[np.ndarray], sheets: np.ndarray, contours: np.ndarray) -> np.ndarray:
        maps = [call[row : row + 1] for call in features for row in range(len(call))]
        used, starts = np.unique(sheets, return_index=True)
        feeds = zip(used.tolist(), np.split(contours, starts[1:]), strict=True)
        return joined([self.run("sampler", features=maps[sheet], contours=own) for sheet, own in feeds])["samples"]

    def _run_part(self, name: str, part: Tensors) -> Tensors:
        if "samples" not in part:
            return self.run(name, **part)
        rows = len(part["samples"])
        filled = np.arange(rows + -rows % VECTOR_ROWS) % rows
        outputs = self.run(name, **{key: tensor[filled] for key, tensor in part.items()})
        return {key: tensor[:rows] for key, tensor in outputs.items()}

    def _threads(self, name: str) -> int:
        return self._lanes.count if name == "trunk" else 1

    def _start_cuda(self) -> None:
        """ONNX Runtime would go on with the CPU, after only a warning."""
        if self._provider[0] not in onnxruntime.get_available_providers():
            raise BadOptionError("device cuda needs onnxruntime-gpu[cuda,cudnn], installed in place of onnxruntime")
        onnxruntime.preload_dlls()
        if self._provider[0] not in self._session("sampler").get_providers():
            raise BadOptionError("ONNX Runtime cannot start CUDA: it needs an NVIDIA GPU, its driver, and cuDNN")

    def _session(self, name: str) -> onnxruntime.InferenceSession:
        key = name, self._threads(name)
        with self._loading:
            if key not in self._sessions:
                self._sessions[key] = self._load(self._weights.graph_path(name), key[1])
            return self._sessions[key]

    def _load(self, path: Path, threads: int) -> onnxruntime.InferenceSession:
        try:
            return onnxruntime.InferenceSession(
                path, _session_options(threads), [self._provider], disabled_optimizers=SLOW_FUSIONS, enable_fallback=0
            )
        except Exception as error:  # its errors share no narrower base
            raise BadOptionError(f"cannot load {path}: {error}") from error


def _size(feed: Tensors) -> int:
    return sum(tensor.size for tensor in feed.values())


def divided(feed: Tensors, most: float) -> list[Tensors]:
    """Equal parts of the feed's rows, each of about `most` numbers or fewer."""
    rows = len(next(iter(feed.values())))
    step = math.ceil(rows / max(math.ceil(_size(feed) / most), 1))
    return [{key: tensor[start : start + step] for key, tensor in feed.items()} for start in range(0, rows, step)]


def joined(parts: list[Tensors]) -> Tensors:
    return parts[0] if len(parts) == 1 else {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
