"""Decides which way up a whole picture lies. One word often misleads; the picture's words together rarely do."""

from __future__ import annotations

import cv2
import numpy as np

from signspot.contours import aspects, directions, half_turn, quarter_turn
from signspot.detection.candidates import Candidates
from signspot.fusion.default import settle_rivals
from signspot.recognition.cascade import Cascade, Reading
from signspot.recognition.lexicon import key_of, shipped_lexicon
from signspot.recognition.stacked import unstacked

# The direction in which level words run, in a picture that needs 0, 1, 2 or 3 quarter turns anticlockwise.
HEADINGS = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]], np.float32)
WITNESSES = 8
CLEARLY_UPRIGHT = 0.7  # share of the detector's vote
DOUBT = 1.5  # in votes, so that a word or two never settle it unread
UPRIGHT_ADVANTAGE = 1.3
LEAST_PROOF = 0.5
SQUAT = 1.6  # the detector may take the wrong axis for a word shorter than this, in heights


def needed_turns(image: np.ndarray, candidates: Candidates, cascade: Cascade) -> int:
    """Quarter turns anticlockwise that make `image` upright. Words are read only if the detector leaves doubt."""
    words = candidates[candidates.scores > 0.3]
    shapes = aspects(words.contours)
    weights = words.scores * np.minimum(np.maximum(shapes, 1 / (shapes + 1e-3)), 4)
    rightward = directions(words.contours)[:, 0]
    upright = np.where(rightward > 0, 1 - words.upside_down, words.upside_down) * (np.abs(rightward) > 0.6)
    if not len(words) or weights @ (upright * (shapes > 0.7)) >= CLEARLY_UPRIGHT * weights.sum() + DOUBT:
        return 0
    witnesses = words.contours[settle_rivals(words.contours, weights)[:WITNESSES]]
    poses = np.concatenate([witnesses, quarter_turn(witnesses[aspects(witnesses) < SQUAT])])
    poses = np.concatenate([poses, half_turn(poses)])
    stacks = unstacked(image, witnesses)
    readings = cascade.glance([Reading(image, pose) for pose in poses] + stacks)
    headings = np.append((directions(poses) @ HEADINGS.T).argmax(1), np.zeros(len(stacks), int))
    votes = np.bincount(headings, [_proof(reading) for reading in readings], len(HEADINGS))
    votes[0] = votes[0] * UPRIGHT_ADVANTAGE + LEAST_PROOF
    return int(votes.argmax())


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
