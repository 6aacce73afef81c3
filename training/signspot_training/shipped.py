"""Rebuilds trainable models from a weights folder, in which each weight is stored once.

A matrix that a graph holds is named there after its PyTorch parameter, with `.T` added if it is transposed. Folding
batch norm only rescaled its rows, so the model's remainder file keeps one factor a row, and all other tensors whole.
"""

from __future__ import annotations

import numpy as np
import onnx
import torch
from safetensors.torch import load_file
from torch import nn

from signspot.networks.weights import Weights
from signspot_training.checkpoints import MODELS

TRANSPOSED = ".T"
ROW_FACTORS = ".row_factors"


def load_model(weights: Weights, name: str) -> nn.Module:
    stored = {
        tensor.name: onnx.numpy_helper.to_array(tensor)
        for graph in weights.graphs[name]
        for tensor in onnx.load(weights.graph_path(graph)).graph.initializer
    }
    state = load_file(weights.remainder_path(name))
    for key in [key.removesuffix(ROW_FACTORS) for key in state if key.endswith(ROW_FACTORS)]:
        rows = torch.from_numpy(_rows(stored, key))
        state[key] = rows * state.pop(key + ROW_FACTORS).view(-1, *[1] * (rows.ndim - 1))
    model = MODELS[name](**weights.models[name])
    model.load_state_dict(state)
    return model.eval()


def _rows(stored: dict[str, np.ndarray], key: str) -> np.ndarray:
    transposed = key not in stored and f"{key}_quantized" not in stored
    name = key + TRANSPOSED * transposed
    rows = stored.get(f"{name}_quantized", stored.get(name))
    assert rows is not None
    scales = stored[f"{name}_scale"] if name not in stored else np.ones(1, np.float32)
    return (rows.T if transposed else rows).astype(np.float32) * scales.reshape(-1, *[1] * (rows.ndim - 1))
