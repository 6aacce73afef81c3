"""CT-Net's contour stages, with early stop."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from signspot.networks import MAX_CONTOURS, Networks
from signspot.weights import Thresholds

STAGES = ("stage1", "stage2")


def refine(
    networks: Networks, features: Any, contours: np.ndarray, stop: Thresholds | None, counts: Counter[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the contours moved, and verdicts (n, 2): re-score, upside down.

    Given `stop`, a contour that the first stage is sure of, either way, skips the second.
    """
    contours, verdicts = contours.copy(), np.zeros((len(contours), 2), np.float32)
    moving = np.arange(len(contours))
    for stage in STAGES:
        if stop is not None and stage != STAGES[0]:
            scores = verdicts[moving, 0]
            moving = moving[(scores > stop.sure_background) & (scores < stop.sure_word)]
        for start in range(0, len(moving), MAX_CONTOURS):
            batch = moving[start : start + MAX_CONTOURS]
            samples = networks.run("sampler", features=features, contours=contours[batch])["samples"]
            outputs = networks.run(stage, samples=samples, contours=contours[batch])
            contours[batch], verdicts[batch] = outputs["moved"], outputs["verdicts"]
    counts.update(contours=len(contours), stopped_early=len(contours) - len(moving))
    return contours, verdicts
