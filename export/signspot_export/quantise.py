"""Static 8-bit quantisation, for CPUs."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static

from signspot_export.cpu_rewrites import rewritten_for_cpu

Feed = dict[str, np.ndarray]

NARROWEST = 32  # narrower layers cost nothing in float, and they set coordinates and scores
BETWEEN_CONVOLUTIONS = {"Add", "Relu", "MaxPool", "Resize", "Concat", "Mul"}


class _Feeds(CalibrationDataReader):
    def __init__(self, feeds: list[Feed]) -> None:
        self._feeds = iter(feeds)

    def get_next(self) -> Feed | None:
        return next(self._feeds, None)


def _chosen_nodes(model: onnx.ModelProto) -> list[onnx.NodeProto]:
    """Convolutions with the cheap operators that join them, and products by a wide matrix of weights."""
    shapes = {tensor.name: tuple(tensor.dims) for tensor in model.graph.initializer}
    has_top_k = any(node.op_type == "TopK" for node in model.graph.node)  # the trunk, whose products give coordinates
    chosen, quantised = [], set[str]()
    for node in model.graph.node:
        if node.op_type == "Conv":
            joins = True
        elif node.op_type == "Resize":
            joins = node.input[0] in quantised
        elif node.op_type == "Mul":
            joins = node.input[0] in quantised and node.input[1] not in shapes
        else:
            joins = node.op_type in BETWEEN_CONVOLUTIONS and quantised.issuperset(node.input)
        if joins:
            quantised.update(node.output)
        wide = node.op_type == "MatMul" and min(shapes.get(node.input[1], (0,))) >= NARROWEST
        if joins or (wide and not has_top_k):
            chosen.append(node)
    return chosen


@contextmanager
def _without_advice() -> Iterator[None]:
    """The quantiser warns, on the root logger, about steps that the exporter has already taken."""
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


@np.errstate(over="ignore", invalid="ignore")  # calibration also ranges attention masks, which stay float
@_without_advice()
def quantise(path: Path, feeds: list[Feed]) -> None:
    """Replaces the float graph at `path`."""
    model = onnx.load(path)
    if not (nodes := _chosen_nodes(model)):
        return
    quantize_static(
        path,
        path,
        _Feeds(feeds),
        quant_format=QuantFormat.QDQ,
        op_types_to_quantize=sorted({node.op_type for node in nodes}),
        nodes_to_quantize=[node.name for node in nodes],
        per_channel=True,
        reduce_range=True,  # 7-bit weights: 8 overflow on CPUs without VNNI
        activation_type=QuantType.QUInt8,
        weight_type=QuantType.QInt8,
        extra_options={"CalibMovingAverage": True, "OpTypesToExcludeOutputQuantization": ["MatMul"]},
    )
    onnx.save(rewritten_for_cpu(onnx.load(path)), path)
