"""The shapes that each engine must take: all that the steps send, in batches up to its configuration's limit."""

from __future__ import annotations

from typing import NamedTuple

from tritonclient.grpc.model_config_pb2 import ModelConfig

from signspot.networks.interface import MAX_SIDE
from signspot.networks.weights import Weights
from signspot.serving.repository import crop_widths
from signspot_training.networks.trunk import STRIDE

SIDES = (32, 768, MAX_SIDE)
USUAL_CROP_WIDTH = 96

Shape = tuple[int, ...]


class Range(NamedTuple):
    smallest: Shape
    usual: Shape  # TensorRT picks its kernels for this one
    largest: Shape

    def covers(self, shape: Shape) -> bool:
        return all(low <= size <= high for low, size, high in zip(self.smallest, shape, self.largest, strict=True))


Profile = dict[str, Range]


def profile_of(config: ModelConfig, weights: Weights) -> Profile:
    """Triton loads only an engine's first profile, so one covers everything."""
    most = config.max_batch_size
    profile = {}
    for tensor in config.input:
        axes: list[Shape] = [(1, max(most // 4, 1), most)] if most else []
        axes += [_free_axis(weights, config.name, tensor.name) if size < 0 else (size,) * 3 for size in tensor.dims]
        if tensor.name == "features" and not most:
            axes[0] = (1, 1, 1)  # one photo's, even where the graph would take more
        profile[tensor.name] = Range(*zip(*axes, strict=True))
    return profile


def _free_axis(weights: Weights, graph: str, tensor: str) -> Shape:
    if tensor == "crops":
        widths = crop_widths(weights, graph)
        return min(widths), min(widths, key=lambda width: abs(width - USUAL_CROP_WIDTH)), max(widths)
    return {"image": SIDES, "features": tuple(side // STRIDE for side in SIDES)}[tensor]
