"""Cuts words out of a photo and straightens them for the recognizers."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from signspot.geometry.contours import EDGE_POINTS, edges, heights, lengths

CROP_HEIGHT = 48
MAX_OVERSAMPLING = 4
REMAP_LIMIT = 32_766  # the longest side that OpenCV's remap takes


@lru_cache(maxsize=256)
def blend_weights(samples: int, knots: int, margin: float = 0.0) -> np.ndarray:
    """The matrix (samples, knots) that interpolates evenly spaced knots at pixel centres, and past the ends."""
    at = ((np.arange(samples) + 0.5) / samples * (1 + 2 * margin) - margin) * (knots - 1)
    left = np.clip(np.floor(at), 0, knots - 2).astype(int)
    weights = np.zeros((samples, knots), np.float32)
    weights[np.arange(samples), left] = left + 1 - at
    weights[np.arange(samples), left + 1] = at - left
    return weights


def oversampling(contours: np.ndarray, width: int, height: int, margin: float = 0.0) -> np.ndarray:
    """A word larger than its crop is sampled this many times as densely and averaged down, or strokes would alias."""
    shrinkage = np.minimum(lengths(contours) / width, heights(contours) / height) * (1 + 2 * margin)
    return np.clip(shrinkage + 0.3, 1, MAX_OVERSAMPLING).astype(int)


def rails_of(contours: np.ndarray, width: int, margin: float = 0.0) -> np.ndarray:
    """Where each column of a crop meets the word's top and bottom (..., 2, width, 2), with pixel centres whole."""
    return blend_weights(width, EDGE_POINTS, margin) @ (np.stack(edges(contours), -3).astype(np.float32) - 0.5)


def grid_between(rails: Any, across: Any) -> Any:
    """Points (..., rows, width, 2), given `blend_weights` (rows, 2). Takes arrays or PyTorch tensors."""
    *words, _, width, _ = rails.shape
    top, bottom = (rails[..., side, :, :].reshape(*words, 1, -1) for side in (0, 1))
    # Not a matrix product: for a large word, that would wake BLAS's threads, which then spin on the readers' cores.
    return (top + across[:, 1:] * (bottom - top)).reshape(*words, -1, width, 2)


def unbend(
    image: np.ndarray, contours: np.ndarray, width: int, height: int = CROP_HEIGHT, margin: float = 0.0
) -> np.ndarray:
    """Crops (n, height, width, channels) for contours (n, 32, 2), with `margin` of the word's size on each side."""
    crops = np.empty((len(contours), height, width, *image.shape[2:]), image.dtype)
    factors = oversampling(contours, width, height, margin)
    for over in set(factors.tolist()):
        alike = np.flatnonzero(factors == over)
        rails, across = rails_of(contours[alike], width * over, margin), blend_weights(height * over, 2, margin)
        # Only each word's own window goes to remap, thinned if even that is too large.
        border = np.moveaxis(grid_between(rails, across[[0, -1]]), -1, 1).reshape(len(alike), 2, -1).copy()
        starts = np.clip(border.min(2), 0, np.array(image.shape[1::-1]) - 1).astype(int)
        stops = np.maximum(border.max(2), starts).astype(int) + 2
        rails -= starts[:, None, None].astype(np.float32)
        for index, own, (left, top), (right, bottom) in zip(alike, rails, starts.tolist(), stops.tolist(), strict=True):
            window = image[top:bottom, left:right]
            step = max(window.shape[:2]) // REMAP_LIMIT + 1
            dense = cv2.remap(
                window[::step, ::step],
                grid_between(own / np.float32(step), across),
                None,  # type: ignore[call-overload]
                cv2.INTER_LINEAR,
                borderMode=cv2.BORDER_REPLICATE,
            )
            crops[index] = cv2.resize(dense, (width, height), interpolation=cv2.INTER_AREA) if over > 1 else dense
    return crops
