"""Labels as contours."""

from __future__ import annotations

import numpy as np

from signspot.geometry.contour_fitting import contour_of
from signspot.geometry.contours import POINTS
from signspot_training.datasets.labels import Label


def contours_of(labels: list[Label]) -> np.ndarray:
    return np.array([contour_of(label.points) for label in labels], np.float32).reshape(-1, POINTS, 2)
