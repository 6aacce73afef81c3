"""Rails say how a crop is cut: where each of its columns meets the text's top and bottom, as (..., 2, width, 2).

A word, a whole line and a stack of letters laid side by side differ only in their rails.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from signspot.geometry.contours import EDGE_POINTS, edges, sizes

CROP_HEIGHT = 48


@lru_cache(maxsize=256)
def _blend_weights(samples: int, margin: float) -> np.ndarray:
    """The matrix that interpolates an edge's points at pixel centres, and past its ends."""
    at = ((np.arange(samples) + 0.5) / samples * (1 + 2 * margin) - margin) * (EDGE_POINTS - 1)
    left = np.clip(np.floor(at), 0, EDGE_POINTS - 2).astype(int)
    weights = np.zeros((samples, EDGE_POINTS), np.float32)
    weights[np.arange(samples), left] = left + 1 - at
    weights[np.arange(samples), left + 1] = at - left
    return weights


def rails_of(contours: np.ndarray, width: int, across: float = 0.0, along: float = 0.0) -> np.ndarray:
    """With a share of each contour's height added above and below, and a share of its length at each end."""
    top, bottom = edges(contours.astype(np.float32, copy=False))
    spare = (bottom - top) * np.float32(across)
    return _blend_weights(width, along) @ np.stack([top - spare, bottom + spare], -3)


def shrinkage(rails: np.ndarray, height: int) -> np.ndarray:
    """The picture's pixels to one of each crop's, along the axis that shrinks least. Taken at the middle."""
    middle = rails.shape[-2] // 2
    columns = rails[:, :, max(middle - 1, 0) : middle + 1]
    along = sizes((columns[:, :, -1] - columns[:, :, 0]).mean(1))
    return np.minimum(along, sizes(columns[:, 1, -1] - columns[:, 0, -1]) / height)
