"""Runs the networks as Triton models, through Business Logic Scripting (BLS)."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from signspot.networks.interface import OPAQUE_OUTPUTS, Tensors
from signspot.networks.lanes import Lanes
from signspot.networks.onnx_networks import divided, joined
from signspot.serving.responses import error_in
from signspot.serving.settings import Settings
from signspot.serving.tensors import from_triton, to_triton

MOST_CALLS = 40  # that a process has under way. Each holds a thread of the backend's pool, which also sends answers
# Numbers in the inputs of one call to a CPU. A larger one would keep every other caller waiting for that network.
MOST_INPUT = 6_000_000


def call(triton: Any, model: str, inputs: list[Any]) -> list[Any]:
    """Takes and gives Triton's tensors."""
    response = triton.InferenceRequest(model_name=model, inputs=inputs, requested_output_names=[]).exec()
    if error := error_in(response, model):
        raise error
    return response.output_tensors()


class BlsNetworks:
    """For one thread at a time."""

    def __init__(self, triton: Any, settings: Settings) -> None:
        self._triton, self._settings = triton, settings
        self._local, self._lanes = settings.local_networks(), Lanes(settings.lanes)
        self.side_step = settings.side_step
        self.spent: Counter[str] = Counter()  # so far: calls, and seconds on the clock and of this process's CPU

    def run_all(self, name: str, feeds: Sequence[Tensors]) -> list[Tensors]:
        with self._timed():
            if name in self._settings.in_process:
                return self._local.run_all(name, feeds)
            groups = [[feed] if self._settings.device else divided(feed, MOST_INPUT) for feed in feeds]
            self.spent["calls"] += sum(map(len, groups))
            outputs = iter(self._lanes.map(partial(self._call, name), [part for group in groups for part in group]))
            return [joined(list(islice(outputs, len(group)))) for group in groups]

    def sample(self, features: Sequence[Any], sheets: np.ndarray, contours: np.ndarray) -> Any:
        with self._timed():
            return self._local.sample(features, sheets, contours)

    def _call(self, name: str, feed: Tensors) -> Tensors:
        tensors = call(self._triton, name, to_triton(self._triton, feed))
        outputs = {tensor.name(): from_triton(tensor) for tensor in tensors}
        return {key: value if key in OPAQUE_OUTPUTS else _own_array(value) for key, value in outputs.items()}

    @contextmanager
    def _timed(self) -> Iterator[None]:
        clock, cpu = time.perf_counter(), time.process_time()
        try:
            yield
        finally:
            self.spent.update({"clock": time.perf_counter() - clock, "cpu": time.process_time() - cpu})


def _own_array(view: Any) -> np.ndarray:
    return view.copy() if isinstance(view, np.ndarray) else view.cpu().numpy()
