"""What printers, copiers and rubber stamps do to a page's ink."""

from __future__ import annotations

from random import Random

import cv2
import numpy as np


def _noise(rng: Random, shape: tuple[int, ...], grain: tuple[float, float]) -> np.ndarray:
    """Smooth values in 0..1, which change over about `grain` pixels down and across."""
    knots = [int(side / step) + 2 for side, step in zip(shape, grain, strict=True)]
    return cv2.resize(np.random.default_rng(rng.getrandbits(32)).random(knots, np.float32), shape[::-1])


def worn(rng: Random, ink: np.ndarray) -> np.ndarray:
    """A thermal head's pale streaks, faded patches, or a fax's hard edges and specks, at the picture's own size."""
    kind = rng.random()
    if kind < 0.6:
        grain = (400.0, rng.uniform(1, 6)) if kind < 0.3 else (rng.uniform(2, 90),) * 2
        return (ink * (0.3 + 1.1 * _noise(rng, ink.shape, grain)).clip(max=1)).astype(np.uint8)
    noise = _noise(rng, ink.shape, (1.5, 1.5))
    inked = (ink + 110 * (noise - 0.5) > rng.uniform(65, 115)) | (noise > rng.uniform(0.96, 1))
    return inked.view(np.uint8) * np.uint8(255)


def stamp(rng: Random, lettering: np.ndarray) -> np.ndarray:
    """`lettering` in a ring or a frame, unevenly inked."""
    height, width = lettering.shape
    side, stroke = int(1.35 * np.hypot(height, width)) + 8, rng.randint(3, 7)
    ink, middle = np.zeros((side, side), np.uint8), side // 2
    top, left = middle - height // 2, middle - width // 2
    ink[top : top + height, left : left + width] = lettering
    if rng.random() < 0.65:
        for share in (0.47, 0.42)[: rng.randint(1, 2)]:
            cv2.circle(ink, (middle, middle), int(share * side), (255,), stroke, cv2.LINE_AA)
    else:
        cv2.rectangle(ink, (left - 10, top - 10), (left + width + 10, top + height + 10), (255,), stroke)
    return (ink * (rng.uniform(0.4, 0.9) + 0.5 * _noise(rng, ink.shape, (4, 4))).clip(max=1)).astype(np.uint8)
