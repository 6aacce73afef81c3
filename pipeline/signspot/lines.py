"""Groups words into lines, in reading order."""

from __future__ import annotations

import numpy as np


def group_lines(contours: np.ndarray) -> list[list[int]]:
    """Lines in reading order, each the indices of its contours (n, 32, 2) in reading order. The picture is upright."""
    return [[int(index)] for index in np.argsort(contours[:, :, 1].mean(1))]
