"""Decides which spaces in a chain of words end a line: gutters and the gaps between cells do, justified spaces do not.

The limits are in word heights.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from signspot.layout.amounts import is_amount
from signspot.layout.lines import MAX_SPACE, in_chains, roots
from signspot.layout.spines import Spines

WIDEST_SPACE = 3.0  # in a justified line
MIN_GUTTER = 0.5
MIN_ROWS = 2  # of a column
MIN_JUSTIFIED_ROWS = 5  # since the wide spaces of justified text often line up by chance
MAX_PITCH = 3.2  # from one row to the next
MAX_PARAGRAPH_PITCH = 2.2
ALIGNED = 0.35
EVEN = 1.4  # the ratio between the spaces of one justified line
MIN_PARALLEL_COSINE = 0.8


class Surroundings:
    """Pairs of a word and one in a row just above or below it."""

    def __init__(self, words: Spines, pairs: np.ndarray, upright: np.ndarray) -> None:
        own, other = pairs
        scale = 1 / (words.direction * words.height)[own]
        start = (words.start[other] - words.start[own]) * scale
        near = np.flatnonzero((abs(start.imag) > 0.6) & (abs(start.imag) < MAX_PITCH))
        near = near[(words.direction[other[near]] / words.direction[own[near]]).real > MIN_PARALLEL_COSINE]
        self.own, self.other = own[near], other[near]
        # The other word's ends, as seen from the start of this one.
        self.start, self.end = start[near], start[near] + words.chord[self.other] * scale[near]
        self.length = (abs(words.chord) / words.height)[self.own]
        self.depth, self.heights = (words.start * upright).imag, words.height

    def aligned_above(self, eligible: np.ndarray, by_end: np.ndarray) -> np.ndarray:
        """For each `eligible` word, the nearest such word above it that starts where it does, or -1.

        Two words that are both `by_end` may end together instead.
        """
        own, other, start = self.own, self.other, self.start
        ends_together = by_end[own] & by_end[other] & (abs(self.end.real - self.length) < ALIGNED)
        aligned = eligible[own] & eligible[other] & (start.imag < 0) & ((abs(start.real) < ALIGNED) | ends_together)
        # Going up the picture at every step rules out a ring.
        aligned = np.flatnonzero(aligned & (self.depth[other] < self.depth[own]))
        aligned = aligned[np.lexsort((-start.imag[aligned], own[aligned]))]
        lower, nearest = np.unique(own[aligned], return_index=True)
        above = np.full(len(eligible), -1)
        above[lower] = other[aligned[nearest]]
        return above

    def enclosed(self, spaces: np.ndarray, mid_sentence: np.ndarray) -> np.ndarray:
        """Whether the space before each word is a hole in a paragraph: the rows next to it have words there.

        One such row is enough for a word in `mid_sentence`.
        """
        middle = -spaces[self.own] / 2
        next_row, side = abs(self.start.imag) < MAX_PARAGRAPH_PITCH, (self.start.imag > 0).astype(int)
        spans = next_row & (self.start.real - ALIGNED < middle) & (middle < self.end.real + ALIGNED)
        has_row, covered = np.zeros((2, 2, len(spaces)), bool)  # each for above and below
        has_row[side[next_row], self.own[next_row]] = covered[side[spans], self.own[spans]] = True
        return covered.any(0) & (mid_sentence | (covered == has_row).all(0))


def line_starts(
    pictures: np.ndarray, texts: Sequence[str], around: Surroundings, before: np.ndarray, spaces: np.ndarray
) -> np.ndarray:
    """Whether each word starts a line, given the word `before` it in its chain and the space between them."""
    ordinary = spaces < MAX_SPACE
    usual = (np.bincount(pictures, np.where(ordinary, spaces, 0)) / np.bincount(pictures, ordinary).clip(1))[pictures]
    wide = spaces > np.maximum(MAX_SPACE, 2 * usual)  # a typewriter's spaces are all wide
    order, starts = in_chains(pictures, np.where(wide, -1, before))
    amounts = np.zeros(len(before), bool)  # the first words of stretches that are amounts
    amounts[order[starts]] = [is_amount(text) for text in joined(texts, order, starts)]

    widths = spaces * np.maximum(around.heights, around.heights[before])  # in pixels, as words differ in height
    beside = _beside(widths, before)
    even = (beside < widths * EVEN) & (beside * EVEN > widths)
    justified = (even | np.isinf(beside)).all(0) & even.any(0)

    nearest = _beside(spaces, before).min(0)
    usual = np.where(nearest < MAX_SPACE, np.maximum(usual, nearest), usual)  # a page may mix typefaces
    has_digit = np.array([any(map(str.isdigit, text)) for text in texts], bool)
    rows = _column_rows(around.aligned_above(spaces > MIN_GUTTER, has_digit), spaces, usual)
    in_column = rows >= np.where(justified & ~amounts, MIN_JUSTIFIED_ROWS, MIN_ROWS)

    enclosed = around.enclosed(spaces, np.array([text[:1].islower() for text in texts], bool))
    stays = even.all(0) | (~amounts & (justified | enclosed))
    return (before < 0) | in_column | (wide & ~stays)


def _beside(spaces: np.ndarray, before: np.ndarray) -> np.ndarray:
    """The spaces (2, n) before and after the one in front of each word. They are infinite at the ends of a chain."""
    following = np.full(len(before) + 1, np.inf)
    following[before] = spaces
    return np.stack([np.append(spaces, np.inf)[before], following[:-1]])


def joined(texts: Sequence[str], order: np.ndarray, starts: np.ndarray) -> list[str]:
    """The text of each chain."""
    ordered, bounds = [texts[index] for index in order.tolist()], [*starts.tolist(), len(order)]
    return [" ".join(ordered[start:end]) for start, end in pairwise(bounds)]


def _column_rows(above: np.ndarray, spaces: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The size of each word's stack, if its words have more than a space before them, and otherwise 0.

    The taller the stack, the less that margin needs to be.
    """
    stacks, _ = roots(above)
    rows = np.bincount(stacks)[stacks]
    gutter = np.bincount(stacks, np.minimum(spaces, 2 * MAX_SPACE))[stacks] / rows
    usual = np.bincount(stacks, usual)[stacks] / rows
    least = np.minimum((1 + 3 / rows) * usual, np.where(rows > MIN_ROWS, MAX_SPACE, np.inf))
    return np.where(gutter > least, rows, 0)
