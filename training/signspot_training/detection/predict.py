"""CT-Net straight from PyTorch, for validation during training and for labelling."""

from __future__ import annotations

import cv2
import numpy as np
import torch

from signspot.geometry.contours import no_contours
from signspot.geometry.overlaps import settle_rivals
from signspot_training.config import Objective, Thresholds
from signspot_training.detection.ctnet_losses import scores_of
from signspot_training.detection.geometry import half_turn
from signspot_training.networks import Detector
from signspot_training.networks.init_head import strongest_peaks

CANDIDATES = 512
PADDING = 64  # few distinct shapes keep a GPU's kernels cached


@torch.no_grad()
def find_words(
    detector: Detector, image: np.ndarray, long_side: int, objective: Objective, thresholds: Thresholds
) -> tuple[np.ndarray, np.ndarray]:
    """Contours in the image's own pixels, and their scores."""
    scale = long_side / max(image.shape[:2])
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    small = np.pad(small, ((0, -small.shape[0] % PADDING), (0, -small.shape[1] % PADDING), (0, 0)))
    pixels = torch.from_numpy(small).to(detector.init_head.anchors.device)[None].permute(0, 3, 1, 2) / 255
    features = detector.trunk(pixels)
    enhanced, centres = detector.init_head(features)
    scores, cells = strongest_peaks(scores_of(centres, objective), CANDIDATES)
    count = int((scores > thresholds.first).sum())
    if not count:
        return no_contours(), np.zeros(0, np.float32)
    scores, contours = scores[0, :count], detector.init_head.contours_at(enhanced, cells[:, :count])[1]
    stopped = torch.zeros_like(scores, dtype=torch.bool)
    for stage in detector.stages:
        moved, logits = stage(features, contours)
        if stage is detector.stages[-1]:
            moved = torch.where(logits[..., 1, None, None] > 0, half_turn(moved), moved)
        contours = torch.where(stopped[:, None, None], contours, moved)
        if objective.rescore:
            scores = torch.where(stopped, scores, logits[0, :, 0].sigmoid())
            stopped = scores > thresholds.early_stop
    accepted = scores > thresholds.accept
    found, sureness = contours[0, accepted].cpu().numpy() / scale, scores[accepted].cpu().numpy()
    kept = settle_rivals(found, sureness) if objective.assignment == "dense" else slice(None)
    return found[kept], sureness[kept]
