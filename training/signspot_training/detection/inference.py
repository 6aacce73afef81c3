"""A detector in PyTorch, behind the pipeline's `Networks` interface. Export traces these same modules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from signspot.detection.ctnet import STAGES
from signspot.networks.interface import CANDIDATES, OPAQUE_OUTPUTS, Tensors
from signspot_training.networks import Detector
from signspot_training.networks.contour_stage import ContourStage, sample_features
from signspot_training.networks.init_head import strongest_peaks


def planes(pixels: Tensor) -> Tensor:
    return pixels.float().permute(0, 3, 1, 2) * (1 / 255)


class TrunkGraph(nn.Module):
    outputs = ("features", "scores", "contours", "kernels")

    def __init__(self, detector: Detector, one_to_one: bool = False) -> None:
        """`one_to_one` ranks the contours by the paper's score, and not by the dense one."""
        super().__init__()
        self.detector, self._score = detector, int(one_to_one)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        features, enhanced, centres, db = self.detector(planes(image))
        scores, cells = strongest_peaks(centres[:, self._score : self._score + 1], CANDIDATES)
        _, contours = self.detector.init_head.contours_at(enhanced, cells)
        kernels = (db[:, 0].float().sigmoid() * 255 + 0.5).to(torch.uint8)
        return features.float(), scores, contours, kernels


class SamplerGraph(nn.Module):
    outputs = ("samples",)

    def forward(self, features: Tensor, contours: Tensor) -> Tensor:
        return sample_features(features, contours[None])[0]


class StageGraph(nn.Module):
    outputs = ("moved", "verdicts")

    def __init__(self, stage: ContourStage) -> None:
        super().__init__()
        self.stage = stage

    def forward(self, samples: Tensor, contours: Tensor) -> tuple[Tensor, Tensor]:
        moved, logits = self.stage.refine(samples, contours)
        return moved, logits.sigmoid()


class TorchNetworks:
    """The trunk and the stages, on the detector's own device."""

    side_step = 64  # few distinct shapes keep a GPU's kernels cached

    def __init__(self, detector: Detector, one_to_one: bool = False) -> None:
        self._device = detector.init_head.anchors.device
        stages = [StageGraph(stage) for stage in detector.stages if isinstance(stage, ContourStage)]
        self._graphs: dict[str, Any] = dict(zip(STAGES, stages, strict=True), trunk=TrunkGraph(detector, one_to_one))

    @torch.no_grad()
    def run_all(self, name: str, feeds: Sequence[Tensors]) -> list[Tensors]:
        graph, answers = self._graphs[name], []
        for feed in feeds:
            given = graph(**{key: torch.as_tensor(value, device=self._device) for key, value in feed.items()})
            named = zip(graph.outputs, given, strict=True)
            answers.append({key: value if key in OPAQUE_OUTPUTS else value.cpu().numpy() for key, value in named})
        return answers

    def sample(self, features: Sequence[Tensor], sheets: np.ndarray, contours: np.ndarray) -> Tensor:
        maps, sampler = [sheet for call in features for sheet in call.split(1)], SamplerGraph()
        own = {sheet: torch.as_tensor(contours[sheets == sheet], device=self._device) for sheet in np.unique(sheets)}
        return torch.cat([sampler(maps[sheet], points) for sheet, points in own.items()])
