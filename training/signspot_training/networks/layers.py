"""Building blocks that several networks share."""

from __future__ import annotations

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

HEAD_WIDTH = 32
FREQUENCIES = 8


def conv_bn(inputs: int, outputs: int, kernel: int = 3, stride: int | tuple[int, int] = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(outputs))


def conv_bn_relu(inputs: int, outputs: int, kernel: int = 3, stride: int | tuple[int, int] = 1) -> nn.Sequential:
    return conv_bn(inputs, outputs, kernel, stride).append(nn.ReLU())


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(conv_bn_relu(width, width), *conv_bn(width, width))

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x + self.body(x))


class TransformerLayer(nn.Module):
    """Pre-norm attention and MLP. Attends to `memory` where one is given, else to its own input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.project = nn.Linear(width, width)
        self.mlp_norm = nn.LayerNorm(width)
        self.mlp = nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))

    def forward(self, x: Tensor, memory: Tensor | None = None, mask: Tensor | None = None) -> Tensor:
        normed = self.attention_norm(x)
        key, value = self.key_value(normed if memory is None else memory).chunk(2, -1)
        attended = F.scaled_dot_product_attention(_heads(self.query(normed)), _heads(key), _heads(value), mask)
        x = x + self.project(attended.transpose(1, 2).flatten(2))
        return x + self.mlp(self.mlp_norm(x))


def _heads(tokens: Tensor) -> Tensor:
    return tokens.unflatten(-1, (-1, HEAD_WIDTH)).transpose(1, 2)


def encoder(width: int, depth: int) -> nn.Sequential:
    return nn.Sequential(*(TransformerLayer(width) for _ in range(depth)), nn.LayerNorm(width))


def column_waves(grid: Tensor) -> Tensor:
    """Sines and cosines (columns, 16) of each column's place in `grid` (batch, rows, columns, channels)."""
    column = torch.arange(grid.shape[2], device=grid.device)  # linspace would freeze the width on export
    angles = (column * math.pi / column[-1])[:, None] * torch.arange(1, FREQUENCIES + 1, device=grid.device)
    return torch.cat([angles.sin(), angles.cos()], 1)


def standardise(crops: Tensor) -> Tensor:
    """Gives each crop zero mean and unit contrast, so that faded signs look like clear ones."""
    planes = crops.flatten(2)  # ONNX Runtime is several times slower at this with channels last
    centred = planes - planes.mean(2, keepdim=True)
    return (centred * (centred.square().mean((1, 2), keepdim=True).sqrt() + 0.02).reciprocal()).view_as(crops)
