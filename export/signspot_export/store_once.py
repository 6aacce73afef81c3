"""Ties a graph's matrices to the PyTorch parameters that they came from; `signspot_training.shipped` undoes it."""

from __future__ import annotations

import numpy as np
import onnx
import onnx_ir
import torch
from torch import Tensor, nn

from signspot_training.shipped import ROW_FACTORS, TRANSPOSED

WEIGHTED_OPERATORS = ("Conv", "MatMul", "Gemm")


def name_matrices(graph: onnx.ModelProto, model: nn.Module) -> tuple[onnx.ModelProto, dict[str, Tensor]]:
    """Renames each matrix after its parameter, found by value. Also returns the parameters' row factors."""
    parameters = {key: tensor.numpy() for key, tensor in model.state_dict().items() if tensor.ndim > 1}
    editable, factors = onnx_ir.from_proto(graph), {}
    for node in editable.graph:
        matrix = node.inputs[1] if node.op_type in WEIGHTED_OPERATORS else None
        if matrix is None or matrix.const_value is None:
            continue
        transposed = node.op_type == "MatMul"
        rows = matrix.const_value.numpy().T if transposed else matrix.const_value.numpy()
        for key, parameter in parameters.items():
            if parameter.shape == rows.shape and (found := _row_factors(parameter, rows)) is not None:
                matrix.name = key + TRANSPOSED * transposed
                factors[key] = torch.from_numpy(found)
                del parameters[key]
                break
    return onnx_ir.to_proto(editable), factors


def remainder(model: nn.Module, factors: dict[str, Tensor]) -> dict[str, Tensor]:
    whole = {key: tensor.contiguous() for key, tensor in model.state_dict().items() if key not in factors}
    return whole | {key + ROW_FACTORS: factor for key, factor in factors.items()}


def _row_factors(parameter: np.ndarray, rows: np.ndarray) -> np.ndarray | None:
    """The factors that turn `rows` into `parameter`, if there are any."""
    wanted, given = (array.reshape(len(array), -1).astype(np.float64) for array in (parameter, rows))
    factors = (wanted * given).sum(1) / np.maximum((given * given).sum(1), 1e-60)
    # A row that batch norm zeroes cannot be recovered, and does not matter.
    errors = np.abs(wanted - given * factors[:, None])[given.any(1)]
    return factors.astype(np.float32) if errors.size and errors.max() <= 1e-3 * np.abs(wanted).max() else None
