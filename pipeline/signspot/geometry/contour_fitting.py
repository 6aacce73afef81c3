"""Turns polygons with any number of points into contours."""

from __future__ import annotations

import cv2
import numpy as np

from signspot.geometry.contours import POINTS, edges, from_quads, heights, lengths, resample


def _split(points: np.ndarray, start: int, cut: int) -> np.ndarray:
    turned = np.roll(points, -start, 0)
    return np.concatenate([resample(turned[:cut]), resample(turned[cut:])])


def _unevenness(contour: np.ndarray) -> float:
    top, bottom = edges(contour)
    gaps = np.linalg.norm(top - bottom, axis=1)
    return float(gaps.mean() + 1.5 * gaps.std())


def contour_of(points: np.ndarray) -> np.ndarray:
    """Polygons run clockwise from the word's top left. Where one clearly does not, this finds the word's two ends."""
    points = points.astype(np.float32)
    if len(points) < 4:
        points = cv2.boxPoints(cv2.minAreaRect(points))
    if cv2.contourArea(points, oriented=True) < 0:
        points = points[::-1]
    count = len(points)
    if count == 4:
        return from_quads(points)
    if count == POINTS:
        return points
    if count > POINTS:  # the search below is quadratic
        return contour_of(resample(points, POINTS - 2))
    best, least = _split(points, 0, count // 2), np.inf
    if count % 2 == 0 and _unevenness(best) < min(1.2 * heights(best), lengths(best)):
        return best
    for start in range(count):
        for cut in range(2, count - 1):
            contour = _split(points, start, cut)
            as_labelled = start == 0 and abs(2 * cut - count) < 2
            rightwards = contour[POINTS // 2 - 1, 0] > contour[0, 0]
            cost = _unevenness(contour) * (0.6 if as_labelled else 1 if rightwards else 1.01)
            if cost < least:
                best, least = contour, cost
    return best
