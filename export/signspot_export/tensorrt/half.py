"""Rewrites a float graph for fp16. TensorRT is strongly typed: each layer runs in the type that the graph gives it.

The heavy layers and all between them become fp16. What comes before the first and after the last stays float32,
which is where every coordinate and score is worked out.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import onnx
import onnx_ir as ir
from onnx_ir.passes.common import RemoveUnusedNodesPass

from signspot_export.quantise import NARROWEST

FLOAT, HALF = ir.DataType.FLOAT, ir.DataType.FLOAT16
HALF_MAX = float(np.finfo(np.float16).max)


def to_half(model: onnx.ModelProto) -> onnx.ModelProto:
    editable = ir.from_proto(onnx.shape_inference.infer_shapes(model))
    graph = editable.graph
    heavy = heavy_layers(graph)
    chosen = _reached(heavy, graph, forward=True) & _reached(heavy, reversed(graph), forward=False)
    halves: dict[ir.Value, ir.Value] = {}
    for node in list(graph):
        if node in chosen:
            _halve(graph, node, halves)
        elif node.op_type == "Shape" and node.inputs[0] in halves:
            node.replace_input_with(0, halves[node.inputs[0]])
    graph.sort()
    RemoveUnusedNodesPass()(editable)
    return ir.to_proto(editable)


def heavy_layers(graph: ir.Graph) -> set[ir.Node]:
    """Products by wide weights. The init head's, which give coordinates, are the only ones that follow a TopK."""
    kinds = ("Conv",) if any(node.op_type == "TopK" for node in graph) else ("Conv", "MatMul", "Gemm")
    heavy = set()
    for node in graph:
        if node.op_type in kinds and (matrix := node.inputs[1]) is not None and matrix.const_value is not None:
            shape = matrix.const_value.shape.numpy()
            if (shape[0] if node.op_type == "Conv" else min(shape)) >= NARROWEST:
                heavy.add(node)
    return heavy


def _reached(starts: set[ir.Node], order: Iterable[ir.Node], forward: bool) -> set[ir.Node]:
    """Follows float tensors only: reading a shape or an index carries no precision."""
    reached = set(starts)
    for node in order:
        if forward:
            neighbours = [value.producer() for value in node.inputs if value is not None and value.dtype == FLOAT]
        else:
            neighbours = [reader for value in node.outputs if value.dtype == FLOAT for reader in value.consumers()]
        if not reached.isdisjoint(neighbours):
            reached.add(node)
    return reached


def _halve(graph: ir.Graph, node: ir.Node, halves: dict[ir.Value, ir.Value]) -> None:
    """Adds an fp16 twin of `node`, and turns the original into a cast of it for whatever still reads float32."""
    inputs = list(node.inputs)
    for index, value in enumerate(inputs[:1] if node.op_type == "Resize" else inputs):  # its scales must be float32
        if value is not None and value.dtype == FLOAT:
            if value not in halves:
                halves[value] = _half_of(graph, value)
            inputs[index] = halves[value]
    outputs = [_like(value, "half", HALF) for value in node.outputs]
    graph.append(ir.node(node.op_type, inputs, dict(node.attributes), outputs=outputs, name=f"{node.name}_half"))
    for value, half in zip(node.outputs, outputs, strict=True):
        whole = _like(value, "float", FLOAT)
        graph.append(ir.node("Cast", [half], {"to": FLOAT}, outputs=[whole], name=whole.name))
        value.replace_all_uses_with(whole, replace_graph_outputs=True)
        value.name, whole.name = whole.name, value.name
        halves[whole] = half


def _half_of(graph: ir.Graph, value: ir.Value) -> ir.Value:
    half = _like(value, "half", HALF)
    if value.const_value is None:
        graph.append(ir.node("Cast", [value], {"to": HALF}, outputs=[half], name=half.name))
    else:
        # An attention mask holds the lowest float32.
        numbers = np.asarray(value.const_value.numpy().clip(-HALF_MAX, HALF_MAX), np.float16)
        half.const_value = ir.tensor(numbers, name=half.name)
        graph.register_initializer(half)
    return half


def _like(value: ir.Value, suffix: str, dtype: ir.DataType) -> ir.Value:
    return ir.Value(name=f"{value.name}_{suffix}", type=ir.TensorType(dtype), shape=value.shape)
