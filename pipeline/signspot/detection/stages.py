"""CT-Net's contour stages, with early stop."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from signspot.networks.interface import MAX_CONTOURS, Networks
from signspot.networks.weights import Thresholds

STAGES = ("stage1", "stage2")
LEAST_BATCH = 6
MOST_BATCH = min(MAX_CONTOURS, 96)  # larger batches fall out of a CPU's cache


def refine(
    networks: Networks, features: Any, contours: np.ndarray, stop: Thresholds | None, counts: Counter[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the contours moved, and verdicts (n, 2): re-score, upside down.

    Given `stop`, a contour that the first stage is sure of, either way, skips the second.
    """
    contours, verdicts = contours.copy(), np.zeros((len(contours), 2), np.float32)

    def refine_batch(moving: np.ndarray) -> int:
        """Returns how many stopped early."""
        count = len(moving)
        for stage in STAGES:
            if stop is not None and stage != STAGES[0]:
                scores = verdicts[moving, 0]
                moving = moving[(scores > stop.sure_background) & (scores < stop.sure_word)]
            if len(moving):
                samples = networks.run("sampler", features=features, contours=contours[moving])["samples"]
                outputs = networks.run(stage, samples=samples, contours=contours[moving])
                contours[moving], verdicts[moving] = outputs["moved"], outputs["verdicts"]
        return count - len(moving)

    indices, size = np.arange(len(contours)), networks.lanes.share(len(contours), LEAST_BATCH, MOST_BATCH)
    stopped = networks.lanes.map(refine_batch, [indices[start : start + size] for start in indices[::size]])
    counts.update(contours=len(contours), stopped_early=sum(stopped))
    return contours, verdicts
