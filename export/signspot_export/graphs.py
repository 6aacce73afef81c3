"""The inference graphs: each wraps part of a model with the inputs and outputs that the pipeline uses."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.export import Dim

from signspot.geometry.contours import POINTS, from_box
from signspot.geometry.rails import CROP_HEIGHT
from signspot_client import BadOptionError
from signspot_training.detection.inference import SamplerGraph, StageGraph, TrunkGraph, planes
from signspot_training.networks import Detector, Sast
from signspot_training.networks.contour_stage import ContourStage
from signspot_training.networks.trunk import FEATURES


class SastGraph(nn.Module):
    outputs = ("maps",)

    def __init__(self, head: Sast) -> None:
        super().__init__()
        self.head = head

    def forward(self, features: Tensor) -> Tensor:
        return self.head(features.to(next(self.head.parameters()).dtype)).float()


class RecognizerGraph(nn.Module):
    outputs = ("log_probs",)

    def __init__(self, recognizer: nn.Module) -> None:
        super().__init__()
        self.recognizer = recognizer

    def forward(self, crops: Tensor) -> Tensor:
        logits = self.recognizer(planes(crops))
        return (logits[0] if isinstance(logits, tuple) else logits).float().log_softmax(-1)


@dataclass(frozen=True)
class Graph:
    name: str
    module: nn.Module
    example: dict[str, Tensor]
    free_axes: dict[str, dict[int, Dim]]

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.module.outputs  # type: ignore[return-value]


def graphs_of(name: str, model: nn.Module) -> list[Graph]:
    """The graphs of the model called `name` in a weights folder."""
    model.eval()
    count = Dim("count", max=65535)
    feature_axes = {2: Dim("rows"), 3: Dim("columns")}
    if isinstance(model, Sast):
        return [
            Graph(
                name,
                SastGraph(model).eval(),
                {"features": torch.zeros(1, FEATURES, 16, 20)},
                {"features": feature_axes},
            )
        ]
    if not isinstance(model, Detector):
        crops = torch.zeros(2, CROP_HEIGHT, 96, 3, dtype=torch.uint8)
        width = 4 * Dim("steps", min=4, max=4096)
        return [Graph(name, RecognizerGraph(model).eval(), {"crops": crops}, {"crops": {0: count, 2: width}})]
    if not model.options["ordered"]:
        raise BadOptionError("this detector's contours have no reading order, so words cannot be cut out along them")
    contours = torch.from_numpy(from_box(8, 8, 72, 40)).repeat(3, 1, 1)
    image_axes = {0: Dim("batch", max=1024), 1: 32 * Dim("down", max=512), 2: 32 * Dim("across", max=512)}
    trunk = Graph(
        "trunk",
        TrunkGraph(model).eval(),
        {"image": torch.zeros(2, 128, 160, 3, dtype=torch.uint8)},
        {"image": image_axes},
    )
    sampler = Graph(
        "sampler",
        SamplerGraph().eval(),
        {"features": torch.zeros(1, FEATURES, 16, 20), "contours": contours},
        {"features": feature_axes, "contours": {0: count}},
    )
    stage_example = {"samples": torch.zeros(3, POINTS, 2 * FEATURES), "contours": contours}
    stages = [
        Graph(f"stage{number}", StageGraph(stage).eval(), stage_example, {key: {0: count} for key in stage_example})
        for number, stage in enumerate(model.stages, start=1)
        if isinstance(stage, ContourStage)
    ]
    return [trunk, sampler, *stages]
