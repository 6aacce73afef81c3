"""Cuts words out of a photo and straightens them for the recognizers."""

from __future__ import annotations

from functools import lru_cache

import cv2
import numpy as np

from signspot.contours import EDGE_POINTS, edges, heights, lengths

CROP_HEIGHT = 48
MAX_OVERSAMPLING = 4


@lru_cache(maxsize=256)
def blend_weights(samples: int, knots: int, margin: float = 0.0) -> np.ndarray:
    """The matrix (samples, knots) that interpolates evenly spaced knots at pixel centres, and past the ends."""
    at = ((np.arange(samples) + 0.5) / samples * (1 + 2 * margin) - margin) * (knots - 1)
    left = np.clip(np.floor(at), 0, knots - 2).astype(int)
    weights = np.zeros((samples, knots), np.float32)
    weights[np.arange(samples), left] = left + 1 - at
    weights[np.arange(samples), left + 1] = at - left
    return weights


def unbend(
    image: np.ndarray, contours: np.ndarray, width: int, height: int = CROP_HEIGHT, margin: float = 0.0
) -> np.ndarray:
    """Crops (n, height, width, channels) for contours (n, 32, 2), with `margin` of the word's size on each side."""
    crops = np.empty((len(contours), height, width, *image.shape[2:]), image.dtype)
    # A word larger than its crop is sampled densely and averaged down, or thin strokes would alias.
    shrinkage = np.minimum(lengths(contours) / width, heights(contours) / height) * (1 + 2 * margin)
    for crop, contour, over in zip(
        crops, contours, np.clip(shrinkage + 0.3, 1, MAX_OVERSAMPLING).astype(int), strict=True
    ):
        # Only the word's own window goes to remap, which refuses images of 32,767 pixels a side.
        lattice = np.stack(edges(contour)).astype(np.float32) - 0.5
        rails = blend_weights(width * over, EDGE_POINTS, margin) @ lattice
        across = blend_weights(height * over, 2, margin)
        border = (across[[0, -1]] @ rails.reshape(2, -1)).reshape(-1, 2)
        left, top = np.clip(border.min(0), 0, np.array(image.shape[1::-1]) - 1).astype(int)
        right, bottom = np.maximum(border.max(0), (left, top)).astype(int) + 2
        grid = across @ (rails - np.array([left, top], np.float32)).reshape(2, -1)
        dense = cv2.remap(
            image[top:bottom, left:right],
            grid.reshape(height * over, width * over, 2),
            None,  # type: ignore[call-overload]
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE,
        )
        crop[:] = cv2.resize(dense, (width, height), interpolation=cv2.INTER_AREA) if over > 1 else dense
    return crops
