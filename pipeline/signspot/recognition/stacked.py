"""Upright letters that stand one under another. Detectors find them singly, in groups or as a word on its side."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from signspot.geometry.contours import aspects, bounds, from_quads
from signspot.geometry.overlaps import leaders_of, touching
from signspot.geometry.pictures import Pictures
from signspot.geometry.rails import rails_of
from signspot.geometry.table import Table
from signspot.recognition.lexicon import lengths_of

# In widths of the column.
TALL = 1.5
LONE_LETTER = 0.9
MAX_BREAK = 2.2  # between two pieces: the detector may have missed the letter between them
MAX_LETTERS = 24
MAX_GAP = 0.9  # in letter heights
MARGIN = 0.1
# A box's corners, from the start of a word that runs so.
LEVEL, DOWNWARD = np.array([[0, 1], [2, 1], [2, 3], [0, 3]]), np.array([[2, 1], [2, 3], [0, 3], [0, 1]])
ROWS_A_WIDTH, ACROSS = 32, 12  # points at which a column's ink is sought


def text_aspects(words: Table) -> np.ndarray:
    """The length of each text in its heights, with stacked letters laid side by side."""
    shapes = aspects(words.contour)
    for row, letters in _stacks(words.stack):
        shapes[row] = aspects(letters).sum()
    return shapes


def text_rails(contours: np.ndarray, stacks: np.ndarray, width: int, across: float, along: float) -> np.ndarray:
    rails = rails_of(contours, width, across, along)
    for row, letters in _stacks(stacks):
        each = np.concatenate(rails_of(letters, -(-width // len(letters)), across), 1)
        rails[row] = each[:, np.arange(width) * each.shape[1] // width]
    return rails


def _stacks(column: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    return ((row, letters) for row, letters in enumerate(column.tolist()) if letters is not None)


def stacks(pictures: Pictures, pieces: Table) -> Table:
    """The columns of letters that some of the `pieces` make, each as a new row like its tallest piece's.

    A column has its outline from the top down, and a `stack` of level letters. In a table each letter is a row instead.
    """
    boxes = bounds(pieces.contour)
    wide, tall = (boxes[:, 2:] - boxes[:, :2]).T
    narrow = np.flatnonzero(tall > np.where(lengths_of(pieces.options[:, 0]) > 1, TALL, LONE_LETTER) * wide)
    heads, columns = _columns(pieces.picture[narrow], boxes[narrow])
    shapes = (columns[:, 3] - columns[:, 1]) / (columns[:, 2] - columns[:, 0]).clip(1)
    rows, quads, found = list[int](), [np.zeros((0, 4, 2))], list[np.ndarray | None]()
    for head, column, shape in zip(narrow[heads].tolist(), columns, shapes.tolist(), strict=True):
        picture = pieces.picture[head, None]
        if TALL < shape < 2 * MAX_LETTERS and len(spans := _letter_spans(pictures, picture, column, shape)):
            letters = np.stack(np.broadcast_arrays(column[0], spans[:, 0], column[2], spans[:, 1]), 1)
            apart = _in_rows(letters, boxes[pieces.picture == picture])
            quads.append(letters[:, LEVEL] if apart else column[None, DOWNWARD])
            found += [None] * len(letters) if apart else [from_quads(letters[:, LEVEL])]
            rows += [head] * len(quads[-1])
    stack = np.fromiter(found, object, len(found))
    return pieces[np.array(rows, int)].with_columns(contour=from_quads(np.concatenate(quads)), stack=stack)


def _columns(pictures: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Joins the boxes that stand one under another. Returns the tallest of each column, and the column's box."""
    boxes, rows = boxes.copy(), np.argsort(boxes[:, 1] - boxes[:, 3], kind="stable")
    while True:
        own = boxes[rows]
        wide, middles = own[:, 2] - own[:, 0], (own[:, 2] + own[:, 0]) / 2
        first, second = touching(pictures[rows], own + MAX_BREAK * wide[:, None] * [0, 0, 0, 1])
        wider, narrower = np.maximum(wide[first], wide[second]), np.minimum(wide[first], wide[second])
        joined = (np.abs(middles[first] - middles[second]) < 0.3 * wider) & (wider < 2.5 * narrower)
        if not joined.any():
            return rows, own
        leaders = rows[leaders_of(first[joined], second[joined], np.arange(len(rows)))]
        np.minimum.at(boxes[:, :2], leaders, own[:, :2])
        np.maximum.at(boxes[:, 2:], leaders, own[:, 2:])
        rows = rows[leaders == rows]


def _letter_spans(pictures: Pictures, picture: np.ndarray, column: np.ndarray, shape: float) -> np.ndarray:
    """The top and bottom of each letter, or nothing unless the column's ink is in even pieces."""
    left, top, right, bottom = column.tolist()
    count = round(ROWS_A_WIDTH * shape)
    points = np.empty((count, ACROSS, 2), np.float32)
    points[..., 0] = left + (np.arange(ACROSS) + 0.5) * (right - left) / ACROSS
    points[..., 1] = top + (np.arange(count)[:, None] + 0.5) * (bottom - top) / count
    spans = _ink_spans(pictures.colours(picture, points.reshape(1, -1, 2)).reshape(count, ACROSS, 3))
    if 2 <= len(spans) <= MAX_LETTERS:
        tallest = max(stop - start for start, stop in spans)
        widest_gap = max(below[0] - above[1] for above, below in itertools.pairwise(spans))
        if widest_gap <= MAX_GAP * tallest and 0.5 < tallest / ROWS_A_WIDTH < 2.5:
            return top + (spans + np.array([-1, 1]) * min(MARGIN * tallest, widest_gap / 2)) * (bottom - top) / count
    return np.zeros((0, 2))


def _ink_spans(colours: np.ndarray) -> list[list[int]]:
    """Runs of the rows that hold ink. A short run is an accent, and joins the nearer letter."""
    contrast = colours.std(1).sum(1)
    levels = np.sort(contrast)
    inked = contrast > levels[0] + 0.3 * (levels[len(levels) * 4 // 5] - levels[0])
    spans = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2).tolist()
    shortest = 0.45 * max((stop - start for start, stop in spans), default=0)
    letters = [span for span in spans if span[1] - span[0] >= shortest]
    for start, stop in [span for span in spans if span[1] - span[0] < shortest]:
        nearest = min(letters, key=lambda span: max(span[0] - stop, start - span[1]))
        nearest[:] = min(nearest[0], start), max(nearest[1], stop)
    return letters


def _in_rows(letters: np.ndarray, boxes: np.ndarray) -> bool:
    """In a list or a table, nearly every figure shares its row with some other word of about its size."""
    tall = (letters[:, 3] - letters[:, 1])[:, None]
    offsets = np.abs(boxes[:, [1, 3]].mean(1) - letters[:, [1, 3]].mean(1)[:, None])
    aside = (boxes[:, 0] > letters[:, 2].max()) | (boxes[:, 2] < letters[:, 0].min())
    mates = aside & (offsets < 0.35 * tall) & (boxes[:, 3] - boxes[:, 1] < 2 * tall)
    return bool(mates.any(1).mean() > 0.7)
