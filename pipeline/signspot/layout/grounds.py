"""What the pixels tell: the colour that each word stands on, and the edges of boards between words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from signspot.layout.breaks import WIDEST_SPACE
from signspot.layout.spines import Spines, to_points

# Takes pictures (m,) and points (m, k, 2) in them, and gives the colours there: uint8 (m, k, 3).
Probe = Callable[[np.ndarray, np.ndarray], np.ndarray]
Ground = Sequence[float]  # red, green, blue, and how far they vary around the word

SAMPLES = 8  # as many as a word has knots on its two edges
MARGIN = 0.08  # word heights outside an outline, to be clear of the ink
CONTRAST = 50  # in one channel, between two boards
MIN_EDGE_SPACE = 0.45  # word heights; no edge fits into a narrower space
MIN_WALL = 0.15  # word heights; a table's rule is thinner


class Survey(NamedTuple):
    """A table of words."""

    grounds: np.ndarray  # (n, 4)
    parted: np.ndarray  # from the word before it, by another colour, an edge or a table's rule
    walled: np.ndarray  # likewise, by something wider than a rule


def survey(probe: Probe | None, pictures: np.ndarray, words: Spines, before: np.ndarray, spaces: np.ndarray) -> Survey:
    """Looks around each word, and across the space from the word `before` it."""
    count = len(words)
    if probe is None:
        return Survey(np.zeros((count, 4)), np.zeros(count, bool), np.zeros(count, bool))
    outward = (words.top - words.bottom) * MARGIN
    top, bottom = words.top + outward, words.bottom - outward
    # An edge crosses the top, the middle and the bottom of a space at one place, which an unread letter seldom does.
    spaced = np.flatnonzero((before >= 0) & (spaces > MIN_EDGE_SPACE))
    rails = np.stack([top, words.knots, bottom], 1)
    start, end = rails[before[spaced], :, -1:], rails[spaced, :, :1]
    crossings = start + (end - start) * ((np.arange(SAMPLES) + 0.5) / SAMPLES)
    paths = np.concatenate([np.concatenate([top, bottom], 1), crossings.reshape(-1, SAMPLES)])
    owners = np.concatenate([pictures, pictures[spaced].repeat(3)])
    colours = probe(owners, to_points(paths).astype(np.float32)).astype(np.int16)

    ranked = np.sort(colours[:count], 1)  # the middle ranks are the ground, even where a few points fall on ink
    grounds = np.concatenate([ranked[:, SAMPLES // 2], (ranked[:, -3] - ranked[:, 2]).max(1, keepdims=True)], 1)
    seen = [*colours[count:].reshape(-1, 3, SAMPLES, 3).transpose(3, 1, 2, 0), 0]
    hits = np.zeros(count)
    hits[spaced] = (differ(seen, grounds[spaced].T) & differ(seen, grounds[before[spaced]].T)).all(0).sum(0)
    parted = (before >= 0) & (differ(grounds.T, grounds[before].T) | (hits > 0))
    return Survey(grounds, parted, hits / SAMPLES > MIN_WALL / np.clip(spaces, MIN_EDGE_SPACE, WIDEST_SPACE))


def differ(one: Any, other: Any) -> Any:
    """Whether two grounds are of different colours. One that varies, like a photograph, must differ by more.

    Their four parts may be numbers or arrays.
    """
    limit = CONTRAST + one[3] + other[3]
    return (abs(one[0] - other[0]) > limit) | (abs(one[1] - other[1]) > limit) | (abs(one[2] - other[2]) > limit)
