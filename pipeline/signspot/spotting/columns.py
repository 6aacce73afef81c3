"""Upright letters that stand one under another, which the detectors find singly, in groups or as a whole."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from signspot.geometry.contours import POINTS, bounds, from_box, quarter_turn
from signspot.recognition.cascade import Cascade, Reading
from signspot.recognition.lexicon import is_number, key_of, shipped_lexicon
from signspot.recognition.stacked import TALL, side_by_side, stacked_letters

READS_CLEARLY = 0.7
CONVINCING = 0.4  # the score that at least one piece of a column must have
MAX_GAP = 2.2  # between two pieces, in widths of the column: the detector may have missed the letter between them
OPEN_CHAINS = 32


def read_columns(
    cascade: Cascade, image: np.ndarray, readings: list[Reading], scores: np.ndarray
) -> Iterator[tuple[np.ndarray, Reading]]:
    """Words, with their contours, that replace what lies under them: a stack as one, a table's figures singly."""
    boxes = bounds(np.array([reading.contour for reading in readings]).reshape(-1, POINTS, 2))
    wide, tall = (boxes[:, 2:] - boxes[:, :2]).T
    lone = np.array([len(reading.text) <= 1 for reading in readings], bool)
    pieces = np.flatnonzero(tall > np.where(lone, 0.9, TALL) * wide)
    for chain in _chains(boxes, pieces):
        column = quarter_turn(from_box(*boxes[chain, :2].min(0), *boxes[chain, 2:].max(0)))
        if scores[chain].max() < CONVINCING or (letters := stacked_letters(image, column)) is None:
            continue
        if _in_rows(bounds(letters), boxes):
            words = [(letter, Reading(image, letter)) for letter in letters]
        else:
            words = [(column, side_by_side(image, letters))]
        stacked = cascade.glance([reading for _, reading in words])
        lying = [readings[piece] for piece in chain if len(readings[piece].text) > 2]  # as a word on its side
        if min(map(_credit, stacked)) > max([READS_CLEARLY, *map(_credit, lying)]):
            yield from words


def _credit(reading: Reading) -> float:
    """Turned letters can pass for others, as 204 does for AON, so a number or a common word counts for more."""
    key = key_of(reading.text)
    return reading.likelihood * (1 + 0.3 * is_number(key) + 0.2 * shipped_lexicon().is_plausible(key))


def _chains(boxes: np.ndarray, pieces: np.ndarray) -> list[list[int]]:
    chains: list[list[int]] = []
    for piece in pieces[np.argsort(boxes[pieces, 1])].tolist():
        if chain := next((c for c in reversed(chains[-OPEN_CHAINS:]) if _continues(boxes[c], boxes[piece])), None):
            chain.append(piece)
        else:
            chains.append([piece])
    return chains


def _continues(chain: np.ndarray, box: np.ndarray) -> bool:
    left, (right, bottom) = chain[:, 0].min(), chain[:, 2:].max(0)
    widths = right - left, box[2] - box[0]
    centred = abs(left + right - box[0] - box[2]) / 2 < 0.3 * max(widths)
    return bool(centred and max(widths) < 2.5 * min(widths) and box[1] - bottom < MAX_GAP * max(widths))


def _in_rows(letters: np.ndarray, boxes: np.ndarray) -> bool:
    """In a list or a table, nearly every figure shares its row with some other word of about its size."""
    tall = (letters[:, 3] - letters[:, 1])[:, None]
    offsets = np.abs(boxes[:, [1, 3]].mean(1) - letters[:, [1, 3]].mean(1)[:, None])
    aside = (boxes[:, 0] > letters[:, 2].max()) | (boxes[:, 2] < letters[:, 0].min())
    mates = aside & (offsets < 0.35 * tall) & (boxes[:, 3] - boxes[:, 1] < 2 * tall)
    return bool(mates.any(1).mean() > 0.7)
