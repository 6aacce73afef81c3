"""Builds the result types from contours and texts."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from signspot.geometry.contours import EDGE_POINTS, POINTS, edges, heights
from signspot.layout.composing import compose
from signspot.layout.grounds import Probe
from signspot_client import Page, Word

TOLERANCE = 0.06  # of a word's height: how far a polygon with fewer points may stray from the contour
STEPS = (3, 5, 15)  # between the points that a polygon keeps of an edge


def pages(
    sizes: np.ndarray,
    turns: np.ndarray,
    pictures: np.ndarray,
    contours: np.ndarray,
    texts: Sequence[str],
    confidences: np.ndarray,
    probe: Probe | None = None,
) -> list[Page]:
    """A page for each of `sizes` (p, 2), from a table of words. `compose` describes the arguments."""
    return compose(sizes, turns, pictures, contours, to_words(contours, texts, confidences, sizes[pictures]), probe)


def to_words(
    contours: np.ndarray, texts: Sequence[str], confidences: np.ndarray, sizes: np.ndarray | tuple[int, int]
) -> list[Word]:
    """`sizes` is the width and height of each word's picture (n, 2), or of the one that they share."""
    kept = np.arange(POINTS) % EDGE_POINTS % _steps(contours)[:, None] == 0
    inside = contours.astype(float).clip(0, np.reshape(sizes, (-1, 1, 2)))
    points, ends = list(zip(*inside[kept].round(1).T.tolist(), strict=True)), kept.sum(1).cumsum().tolist()
    return [
        Word(text, round(confidence, 3), tuple(points[start:end]))
        for text, confidence, start, end in zip(texts, confidences.tolist(), [0, *ends][:-1], ends, strict=True)
    ]


def _steps(contours: np.ndarray) -> np.ndarray:
    """For each contour, the longest step between its points that keeps its shape, so that 4, 8, 12 or all 32 stay."""
    rails = np.stack(edges(contours), 1)
    x, y = rails[..., 0], rails[..., 1]
    steps, allowed = np.ones(len(contours), int), np.maximum(TOLERANCE * heights(contours), 0.5)
    for step in STEPS:
        before = np.minimum(np.arange(EDGE_POINTS) // step * step, EDGE_POINTS - 1 - step)
        left, top = x[..., before], y[..., before]
        across, down = x[..., before + step] - left, y[..., before + step] - top
        strays = abs((y - top) * across - (x - left) * down) / np.maximum(np.sqrt(across**2 + down**2), 1e-6)
        steps[strays.max((1, 2)) <= allowed] = step
    return steps
