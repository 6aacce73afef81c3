"""PyTorch to ONNX."""

from __future__ import annotations

import logging
import warnings

import onnx
import onnx_ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass

from signspot_export.graphs import Graph

OPSET = 20  # the first with Gelu
OPSET_WITH_ATTENTION = 23


def to_onnx(graph: Graph, opset: int = OPSET) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            graph.module,
            kwargs=graph.example,
            output_names=graph.outputs,
            dynamic_shapes=graph.free_axes,
            opset_version=opset,
            verbose=False,
        )
    assert program is not None
    _read_shapes_late(program.model.graph)
    program.optimize()
    ClearMetadataAndDocStringPass()(program.model)  # the exporter records stack traces, with local paths
    return program.model_proto


def _read_shapes_late(graph: onnx_ir.Graph) -> None:
    """A batch norm or ReLU folds into the step before it only if nothing else reads that step, even for its shape."""
    for node in graph:
        if node.op_type in ("BatchNormalization", "Relu") and node.inputs[0] is not None:
            for reader in node.inputs[0].consumers():
                if reader.op_type == "Shape":
                    reader.replace_input_with(0, node.outputs[0])
    graph.sort()
