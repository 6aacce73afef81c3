"""What a graph takes and gives."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import NamedTuple

import onnxruntime


class Listed(NamedTuple):
    name: str
    type: str
    shape: tuple[int | str, ...]  # a free axis has a name


class GraphTensors(NamedTuple):
    inputs: tuple[Listed, ...]
    outputs: tuple[Listed, ...]


@cache
def tensors_of(path: Path) -> GraphTensors:
    unoptimised = onnxruntime.SessionOptions()
    unoptimised.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    unoptimised.intra_op_num_threads = 1
    graph = onnxruntime.InferenceSession(path, unoptimised, ["CPUExecutionProvider"])
    sides = (graph.get_inputs(), graph.get_outputs())
    return GraphTensors(*(tuple(Listed(each.name, each.type, tuple(each.shape)) for each in side) for side in sides))
