"""Runs the networks in this process, on a device, where the feature maps then stay."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from signspot.networks.interface import OPAQUE_OUTPUTS, Tensors
from signspot.networks.weights import Weights
from signspot.serving.device import sampling
from signspot.serving.device.sessions import FixedSession
from signspot.serving.device.transfers import finish, sent, started
from signspot.serving.graph_tensors import tensors_of

# Numbers in the inputs of one run, at most. A GPU takes hardly longer over that many than over one row. A CPU does, and
# rounds a row by its place, so it gets one row.
RUN_INPUT = {"cuda": 1_800_000, "cpu": 1}
SHEET_INPUTS = {"image", "features"}  # these run one at a time, since sheets of one size are few

Shapes = tuple[tuple[str, tuple[int, ...]], ...]  # each input's name and the shape of its rows


class DeviceNetworks:
    """For one thread at a time. Each run is filled up to the same number of rows, so a row's outputs never vary."""

    side_step = 256

    def __init__(self, weights: Weights, device: str) -> None:
        self._weights, self._device = weights, started(device)
        self._sessions: dict[tuple[str, Shapes], FixedSession] = {}
        self._stream = (
            torch.cuda.Stream() if self._device.type == "cuda" else None
        )  # the default one cannot be replayed

    def run_all(self, name: str, feeds: Sequence[Tensors]) -> list[Tensors]:
        """Feeds whose rows have one shape share their runs."""
        groups: dict[Shapes, list[int]] = defaultdict(list)
        for index, feed in enumerate(feeds):
            groups[tuple((key, tuple(feed[key].shape[1:])) for key in sorted(feed))].append(index)
        finish(self._device)
        answers: list[Tensors] = [{} for _ in feeds]
        with torch.cuda.stream(self._stream):
            # Everything is under way before the first output is waited for.
            outputs = [self._run(name, shapes, [feeds[index] for index in own]) for shapes, own in groups.items()]
            for own, joined in zip(groups.values(), outputs, strict=True):
                ends = np.cumsum([len(next(iter(feeds[index].values()))) for index in own]).tolist()
                for key, tensor in joined.items():
                    rows = tensor if key in OPAQUE_OUTPUTS else tensor.cpu().numpy()
                    for index, start, end in zip(own, [0, *ends], ends, strict=False):
                        answers[index][key] = rows[start:end]
        return answers

    def sample(self, features: Sequence[Any], sheets: np.ndarray, contours: np.ndarray) -> torch.Tensor:
        return sampling.sample([sent(call, self._device) for call in features], sheets, contours)

    def _run(self, name: str, shapes: Shapes, feeds: list[Tensors]) -> dict[str, torch.Tensor]:
        session = self._session(name, shapes)
        inputs = {key: torch.cat([sent(feed[key], self._device) for feed in feeds]) for key in session.inputs}
        total, step = len(inputs[shapes[0][0]]), len(session.inputs[shapes[0][0]])
        outputs = {key: each.new_empty(total, *each.shape[1:]) for key, each in session.outputs.items()}
        for start in range(0, total, step):
            rows = min(step, total - start)
            for key, tensor in inputs.items():
                session.inputs[key][:rows] = tensor[start : start + rows]
            session.run()
            for key, tensor in outputs.items():
                tensor[start : start + rows] = session.outputs[key][:rows]
        return outputs

    def _session(self, name: str, shapes: Shapes) -> FixedSession:
        if (name, shapes) not in self._sessions:
            path, given = self._weights.graph_path(name), dict(shapes)
            fitting = max(RUN_INPUT[self._device.type] // sum(map(math.prod, given.values())), 1)
            rows = 2 ** int(math.log2(fitting)) if SHEET_INPUTS.isdisjoint(given) else 1
            axes = {
                axis: size
                for tensor in tensors_of(path).inputs
                for axis, size in zip(tensor.shape, (rows, *given[tensor.name]), strict=True)
                if isinstance(axis, str)
            }
            self._sessions[name, shapes] = FixedSession(path, axes, self._device)
        return self._sessions[name, shapes]
