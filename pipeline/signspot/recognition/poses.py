"""Reads each outline the way that it most likely runs, and its other ways where that reads badly."""

from __future__ import annotations

import numpy as np

from signspot.detection.candidates import Candidates
from signspot.geometry.contours import aspects, directions, half_turn, heights, quarter_turn
from signspot.recognition.cascade import Cascade, Reading

STEEP = 0.45  # the cosine of a word's slope, below which "left to right" means nothing
SQUAT = 1.8  # the detector may take the wrong axis for an outline shorter than this, in heights
READS_WELL = 0.7
MAYBE_UPSIDE_DOWN = 0.2
# An outline this sure and this many pixels high has no other excuse for reading badly.
PLAIN_SCORE, PLAIN_HEIGHT = 0.7, 28
ADVANTAGE = 0.1  # by which another pose must read better


def read_outlines(cascade: Cascade, image: np.ndarray, outlines: Candidates) -> list[Reading]:
    """The picture is upright, so a level word is first taken to run to the right, whatever the detector thinks."""
    contours, upside_down = outlines.contours, outlines.upside_down
    plain = (outlines.scores > PLAIN_SCORE) & (heights(contours) > PLAIN_HEIGHT)
    rightward = directions(contours)[:, 0]
    steep = np.abs(rightward) < STEEP
    flip = np.where(steep, upside_down > 0.5, rightward < 0)
    doubtful = steep | plain | (np.where(flip, 1 - upside_down, upside_down) > MAYBE_UPSIDE_DOWN)
    contours = np.where(flip[:, None, None], half_turn(contours), contours)
    poses = [[contour] for contour in contours]
    for index in np.flatnonzero(doubtful):
        poses[index].append(half_turn(contours[index]))
        if steep[index] and aspects(contours[index]) < SQUAT:  # more likely an upright letter than a word on its side
            level = quarter_turn(contours[index])
            poses[index].insert(0, level if directions(level)[0] > 0 else half_turn(level))
    readings = cascade.glance([Reading(image, first) for first, *_ in poses])
    others: dict[int, list[Reading]] = {
        index: [Reading(image, pose) for pose in poses[index][1:]]
        for index in np.flatnonzero(doubtful).tolist()
        if readings[index].likelihood < READS_WELL
    }
    cascade.glance([other for each in others.values() for other in each])
    return [best_pose(reading, others.get(index, [])) for index, reading in enumerate(readings)]


def best_pose(usual: Reading, others: list[Reading], advantage: float = ADVANTAGE) -> Reading:
    best = max(others, key=_merit, default=usual)
    return best if others and _merit(best) > _merit(usual) + advantage else usual


def _merit(reading: Reading) -> float:
    """Likelihood for three letters, so that a pose cannot win by reading fewer of them."""
    letters = len(reading.text)
    return reading.likelihood ** min(3 / max(letters, 1), 1) * min(letters / 3, 1) ** 0.5
