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


def to_onnx(graph: Graph) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            graph.module,
            kwargs=graph.example,
            output_names=graph.outputs,
            dynamic_shapes=graph.free_axes,
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    _free_batch_norms(program.model.graph)
    program.optimize()
    ClearMetadataAndDocStringPass()(program.model)  # the exporter records stack traces, with local paths
    return program.model_proto


def _free_batch_norms(graph: onnx_ir.Graph) -> None:
    """A batch norm folds into its convolution only if nothing else reads that, so shapes are read after it."""
    for norm in graph:
        if norm.op_type == "BatchNormalization" and norm.inputs[0] is not None:
            for reader in norm.inputs[0].consumers():
                if reader.op_type == "Shape":
                    reader.replace_input_with(0, norm.outputs[0])
    graph.sort()
