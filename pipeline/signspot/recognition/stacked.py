"""Upright letters that stand one under another, laid side by side so that they can be read."""

from __future__ import annotations

import itertools

import cv2
import numpy as np

from signspot.contours import aspects, directions, from_box, half_turn, quarter_turn
from signspot.recognition.cascade import Reading
from signspot.unbend import CROP_HEIGHT, unbend

TALL = 1.5
MAX_LETTERS = 24
MARGIN = 0.08


def unstacked(image: np.ndarray, contour: np.ndarray) -> Reading | None:
    """None unless the outline is tall and holds several letters."""
    if abs(directions(contour)[1]) < 0.8:
        contour = quarter_turn(contour)
    downward, aspect = directions(contour)[1], aspects(contour)
    if abs(downward) < 0.8 or not TALL < aspect < 2 * MAX_LETTERS:
        return None
    lying = unbend(image, (contour if downward > 0 else half_turn(contour))[None], round(CROP_HEIGHT * aspect))[0]
    column = cv2.rotate(lying, cv2.ROTATE_90_CLOCKWISE)
    spans = _letter_spans(column)
    if not 2 <= len(spans) <= MAX_LETTERS:
        return None
    tallest = max(stop - start for start, stop in spans)
    margin = round(MARGIN * tallest)
    cells = []
    for start, stop in spans:
        cell = column[max(start - 2, 0) : stop + 2]
        above = tallest + 4 + margin - len(cell)
        cells.append(cv2.copyMakeBorder(cell, above, margin, 0, 0, cv2.BORDER_REPLICATE))
    row = np.hstack(cells)
    return Reading(row, from_box(0, 0, row.shape[1], row.shape[0]))


def _letter_spans(column: np.ndarray) -> list[tuple[int, int]]:
    """Runs of rows that hold ink. A short run is an accent, and joins the nearer letter."""
    contrast = column.astype(np.float32).std(1).sum(1)
    inked = contrast > contrast.min() + 0.3 * (np.percentile(contrast, 80) - contrast.min())
    spans = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2).tolist()
    shortest = 0.45 * max((stop - start for start, stop in spans), default=0)
    letters = [span for span in spans if span[1] - span[0] >= shortest]
    for start, stop in itertools.filterfalse(letters.__contains__, spans):
        nearest = min(letters, key=lambda span: max(span[0] - stop, start - span[1]))
        nearest[:] = min(nearest[0], start), max(nearest[1], stop)
    return [(start, stop) for start, stop in letters]
