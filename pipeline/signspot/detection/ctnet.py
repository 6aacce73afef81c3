"""CT-Net's outlines: the init head's contours, and the stages that refine them, with early stop."""

from __future__ import annotations

from collections import Counter

import numpy as np

from signspot.detection.detector import Detector, Outlines, Seen
from signspot.networks.interface import MAX_CONTOURS, parts
from signspot.networks.weights import Thresholds

STAGES = ("stage1", "stage2")


class CtNet(Detector):
    has_stages = True

    def outlines(self, seen: Seen, thresholds: Thresholds) -> Outlines:
        scores = np.concatenate([call["scores"] for call in seen.calls])
        sheets, places = np.nonzero(scores > thresholds.hint)
        contours = np.concatenate([call["contours"][call["scores"] > thresholds.hint] for call in seen.calls])
        scores = scores[sheets, places]
        return Outlines(sheets, contours, scores * (scores > thresholds.candidate))

    def overflows(self, seen: Seen, thresholds: Thresholds) -> set[int]:
        weakest = np.concatenate([call["scores"][:, -1] for call in seen.calls])
        return set(np.flatnonzero(weakest > thresholds.candidate).tolist())


def refine(
    seen: Seen, sheets: np.ndarray, contours: np.ndarray, stop: Thresholds | None, counts: Counter[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the contours moved, and verdicts (n, 2): re-score, upside down. `sheets` ascends.

    Given `stop`, a contour that the first stage is sure of, either way, skips the second.
    """
    contours, verdicts = contours.copy(), np.zeros((len(contours), 2), np.float32)
    features, moving = [call["features"] for call in seen.calls], np.arange(len(contours))
    for stage in STAGES:
        if stop is not None and stage != STAGES[0]:
            scores = verdicts[moving, 0]
            moving = moving[(scores > stop.sure_background) & (scores < stop.sure_word)]
        for rows in parts(moving, MAX_CONTOURS):  # one by one, since samples are large
            samples = seen.networks.sample(features, sheets[rows], contours[rows])
            (outputs,) = seen.networks.run_all(stage, [{"samples": samples, "contours": contours[rows]}])
            contours[rows], verdicts[rows] = outputs["moved"], outputs["verdicts"]
    counts.update(contours=len(contours), stopped_early=len(contours) - len(moving))
    return contours, verdicts
