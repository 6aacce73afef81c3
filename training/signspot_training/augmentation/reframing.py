"""Random views of a picture and its contours. These run on the CPU, one picture at a time."""

from __future__ import annotations

import math
from random import Random

import cv2
import numpy as np

QUARTER_TURN_ODDS = 0.14


def _shift(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def random_view(rng: Random, centre: np.ndarray, scale: float, target: np.ndarray, tilt: float = 1) -> np.ndarray:
    """A homography that takes `centre` to `target`. `tilt` scales all that makes level text less level."""
    angle = tilt * rng.choices([0, rng.gauss(0, 0.15), rng.uniform(-0.9, 0.9)], [45, 37, 18])[0]
    if rng.random() < QUARTER_TURN_ODDS:
        angle += rng.randint(1, 3) * math.pi / 2
    stretch, cos, sin = math.exp(rng.gauss(0, 0.13)), math.cos(angle), math.sin(angle)
    view = np.eye(3)
    view[:2, :2] = (
        scale * np.array([[cos, -sin], [sin, cos]]) @ [[stretch, tilt * rng.gauss(0, 0.06)], [0, 1 / stretch]]
    )
    if rng.random() < 0.3:
        view[2, :2] = [rng.uniform(-4e-4, 4e-4) * min(scale, 0.8) * tilt for _ in range(2)]
    return _shift(*target) @ view @ _shift(*-centre)


def warp(
    image: np.ndarray, contours: np.ndarray, view: np.ndarray, scale: float, size: int, fill: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    if len(contours):
        contours = cv2.perspectiveTransform(contours, view)
    view = view @ _shift(0.5, 0.5)  # OpenCV puts whole coordinates at pixel centres
    while scale < 0.55:  # shrinking further in one go would alias
        image, view, scale = cv2.pyrDown(image), view @ np.diag([2.0, 2, 1]), 2 * scale
    return cv2.warpPerspective(image, _shift(-0.5, -0.5) @ view, (size, size), borderValue=(fill,) * 3), contours
