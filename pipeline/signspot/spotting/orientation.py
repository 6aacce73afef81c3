"""Decides which way up a whole picture lies. One word often misleads; the picture's words together rarely do."""

from __future__ import annotations

import cv2
import numpy as np

from signspot.detection.merging import settle_rivals
from signspot.geometry.contours import aspects, directions, half_turn, heights, lengths, quarter_turn
from signspot.recognition.cascade import Cascade, Reading
from signspot.recognition.lexicon import key_of, shipped_lexicon
from signspot.recognition.poses import SQUAT
from signspot.recognition.stacked import unstacked

# The direction in which level words run, in a picture that needs 0, 1, 2 or 3 quarter turns anticlockwise.
HEADINGS = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]], np.float32)
WITNESSES = 8
LEGIBLE = 7  # pixels; a smaller word reads badly every way
CLEARLY_UPRIGHT = 3.0  # times the proof for any other way
READS_WELL = 0.4  # the mean likelihood below which words may only seem to be upright
UPRIGHT_ADVANTAGE = 1.2
LEAST_PROOF = 0.5  # for turning a picture
AMPLE_PROOF = 2.0  # for not even trying to


def needed_turns(cascade: Cascade, image: np.ndarray, readings: list[Reading], scores: np.ndarray) -> int:
    """Quarter turns anticlockwise that make `image` upright. Words are read again only if `readings` leave doubt."""
    if not readings:
        return 0
    contours = np.stack([reading.contour for reading in readings])
    votes = _votes(readings)
    likelihoods = np.array([reading.likelihood for reading in readings])
    reads_well = np.average(likelihoods, weights=scores**2) > READS_WELL
    if reads_well and votes[0] > CLEARLY_UPRIGHT * votes[1:].max() + AMPLE_PROOF:
        return 0
    shapes = aspects(contours)
    # Long outlines tell most, but the stem of a large letter must not displace the word that it is part of.
    telling = scores * np.minimum(np.maximum(shapes, 1 / (shapes + 1e-3)), 3) * (1 + likelihoods)
    legible = np.minimum(heights(contours), lengths(contours)) > LEGIBLE
    chosen = [index for index in settle_rivals(contours, telling) if legible[index]][:WITNESSES]
    if not chosen:
        return 0
    witnesses = contours[chosen]
    across = quarter_turn(witnesses[aspects(witnesses) < SQUAT])
    poses = [Reading(image, pose) for pose in (*half_turn(witnesses), *across, *half_turn(across))]
    votes = _votes([readings[index] for index in chosen] + cascade.glance(poses + unstacked(image, witnesses)))
    votes[0] = votes[0] * UPRIGHT_ADVANTAGE + LEAST_PROOF
    return int(votes.argmax())


def _votes(readings: list[Reading]) -> np.ndarray:
    headings = (directions(np.stack([reading.contour for reading in readings])) @ HEADINGS.T).argmax(1)
    return np.bincount(headings, [_proof(reading) for reading in readings], len(HEADINGS))


def _proof(reading: Reading) -> float:
    """Strokes and rings read well whichever way they lie, and so do some strings that are no words."""
    key = key_of(reading.text)
    plausible = shipped_lexicon().is_plausible(key)
    return reading.likelihood * min(len(set(key) - set("1li|-_o0")), 4) * (1 if plausible else 0.5)


def turned(image: np.ndarray, turns: int) -> np.ndarray:
    return cv2.rotate(image, (cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE)[turns - 1])


def turned_back(points: np.ndarray, turns: int, size: tuple[int, int]) -> np.ndarray:
    """Points of the turned picture, in the picture as given, whose width and height are `size`."""
    (cos, sin), (width, height) = HEADINGS[turns], size
    origin = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)[turns]
    return points @ np.array([[cos, sin], [-sin, cos]]) + origin
