"""Reads each outline the way that it most likely runs, and from its other end where that reads badly."""

from __future__ import annotations

import numpy as np

from signspot.contours import directions, half_turn
from signspot.recognition.cascade import Cascade, Reading

STEEP = 0.45  # the cosine of a word's slope, below which "left to right" means nothing
READS_WELL = 0.8
MAYBE_UPSIDE_DOWN = 0.3
ADVANTAGE = 0.15  # by which another pose must read better


def read_outlines(cascade: Cascade, image: np.ndarray, contours: np.ndarray, upside_down: np.ndarray) -> list[Reading]:
    """The picture is upright, so a level word is first taken to run to the right, whatever the detector thinks."""
    rightward = directions(contours)[:, 0]
    steep = np.abs(rightward) < STEEP
    flip = np.where(steep, upside_down > 0.5, rightward < 0)
    doubtful = steep | (np.where(flip, 1 - upside_down, upside_down) > MAYBE_UPSIDE_DOWN)
    contours = np.where(flip[:, None, None], half_turn(contours), contours)
    readings = cascade.glance([Reading(image, contour) for contour in contours])
    again = [index for index in np.flatnonzero(doubtful) if readings[index].likelihood < READS_WELL]
    for index, other in zip(
        again, cascade.glance([Reading(image, c) for c in half_turn(contours[again])]), strict=True
    ):
        readings[index] = best_pose(readings[index], [other])
    return readings


def best_pose(usual: Reading, others: list[Reading]) -> Reading:
    best = max(others, key=_merit, default=usual)
    return best if _merit(best) > _merit(usual) + ADVANTAGE else usual


def _merit(reading: Reading) -> float:
    """Likelihood for three letters, so that a pose cannot win by reading fewer of them."""
    letters = len(reading.text)
    return reading.likelihood ** min(3 / max(letters, 1), 1) * min(letters / 3, 1) ** 0.5
