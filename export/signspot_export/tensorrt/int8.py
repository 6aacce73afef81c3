"""Marks the convolutions of an fp16 graph for int8, in the symmetric form that TensorRT requires."""

from __future__ import annotations

import numpy as np
import onnx
import onnx_ir as ir
import onnxruntime

from signspot_export.quantise import Feed
from signspot_export.tensorrt.half import heavy_layers


def to_int8(model: onnx.ModelProto, feeds: list[Feed]) -> onnx.ModelProto:
    editable = ir.from_proto(model)
    graph, heavy = editable.graph, heavy_layers(editable.graph)
    convolutions = [node for node in graph if node in heavy and node.op_type == "Conv"]
    pixels = list(dict.fromkeys(value for node in convolutions if (value := node.inputs[0]) is not None))
    if not pixels:
        return model
    rounded = {
        value: _round_trip(graph, value, reach)
        for value, reach in zip(pixels, _reaches(model, [str(value.name) for value in pixels], feeds), strict=True)
    }
    for node in convolutions:
        source, kernel = node.inputs[:2]
        assert source is not None and kernel is not None and kernel.const_value is not None
        node.replace_input_with(0, rounded[source])
        node.replace_input_with(1, _round_trip(graph, kernel, np.abs(kernel.const_value.numpy()).max((1, 2, 3))))
    graph.sort()
    return ir.to_proto(editable)


def _reaches(model: onnx.ModelProto, names: list[str], feeds: list[Feed]) -> np.ndarray:
    """Each tensor's largest magnitude, averaged over the feeds so that one outlier does not set the scale."""
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(probe.SerializeToString(), providers=["CPUExecutionProvider"])
    return np.mean([[float(np.abs(tensor).max()) for tensor in session.run(names, feed)] for feed in feeds], 0)


def _round_trip(graph: ir.Graph, value: ir.Value, reach: np.ndarray) -> ir.Value:
    """`reach` is one number, or one for each output channel of a kernel."""
    scales = np.asarray(np.maximum(reach / 127, np.finfo(np.float16).tiny), np.float16)
    constants = []
    for suffix, numbers in (("scale", scales), ("zero", np.zeros_like(scales, np.int8))):
        name = f"{value.name}_{suffix}"
        constants.append(ir.Value(name=name, const_value=ir.tensor(numbers, name=name)))
        graph.register_initializer(constants[-1])
    for operator in ("QuantizeLinear", "DequantizeLinear"):
        result = ir.Value(name=f"{value.name}_{operator}")
        graph.append(ir.node(operator, [value, *constants], {"axis": 0}, outputs=[result], name=result.name))
        value = result
    return value
