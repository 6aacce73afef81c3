"""Upright letters that stand one under another, laid side by side so that they can be read."""

from __future__ import annotations

import itertools

import cv2
import numpy as np

from signspot.geometry.contours import aspects, directions, from_box, half_turn, quarter_turn, section
from signspot.geometry.unbend import CROP_HEIGHT, unbend
from signspot.recognition.cascade import Reading

TALL = 1.5  # in widths
MAX_LETTERS = 24
MAX_GAP = 0.9  # in letter heights
MARGIN = 0.1


def stacked_letters(image: np.ndarray, contour: np.ndarray) -> np.ndarray | None:
    """A level contour for each letter, from the top. None unless the outline is tall and holds several."""
    if abs(directions(contour)[1]) < 0.8:
        contour = quarter_turn(contour)
    downward, aspect = directions(contour)[1], aspects(contour)
    if abs(downward) < 0.8 or not TALL < aspect < 2 * MAX_LETTERS:
        return None
    contour, length = contour if downward > 0 else half_turn(contour), round(CROP_HEIGHT * aspect)
    spans = _ink_spans(unbend(image, contour[None], length)[0])
    if not 2 <= len(spans) <= MAX_LETTERS:
        return None
    tallest = max(stop - start for start, stop in spans)
    widest_gap = max(below[0] - above[1] for above, below in itertools.pairwise(spans))
    if widest_gap > MAX_GAP * tallest or not 0.5 < tallest / CROP_HEIGHT < 2.5:
        return None
    padded = (np.array(spans) + np.array([-1, 1]) * min(MARGIN * tallest, widest_gap / 2)) / length
    return half_turn(quarter_turn(np.stack([section(contour, start, stop) for start, stop in padded])))


def side_by_side(image: np.ndarray, letters: np.ndarray) -> Reading:
    width = max(round(CROP_HEIGHT * float(np.median(aspects(letters)))), 1)
    row = cv2.hconcat(list(unbend(image, letters, width)))
    return Reading(row, from_box(0, 0, row.shape[1], row.shape[0]), len(letters))


def unstacked(image: np.ndarray, contours: np.ndarray) -> list[Reading]:
    """A row of letters for each of the outlines that holds a stack."""
    stacks = (stacked_letters(image, contour) for contour in contours)
    return [side_by_side(image, letters) for letters in stacks if letters is not None]


def _ink_spans(strip: np.ndarray) -> list[list[int]]:
    """Runs of the strip's columns that hold ink. A short run is an accent, and joins the nearer letter."""
    contrast = strip.astype(np.float32).std(0).sum(1)
    inked = contrast > contrast.min() + 0.3 * (np.percentile(contrast, 80) - contrast.min())
    spans = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2).tolist()
    shortest = 0.45 * max((stop - start for start, stop in spans), default=0)
    letters = [span for span in spans if span[1] - span[0] >= shortest]
    for start, stop in [span for span in spans if span[1] - span[0] < shortest]:
        nearest = min(letters, key=lambda span: max(span[0] - stop, start - span[1]))
        nearest[:] = min(nearest[0], start), max(nearest[1], stop)
    return letters
