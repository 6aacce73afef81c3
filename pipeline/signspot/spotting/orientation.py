"""Which way up a whole picture lies. One word often misleads; its words together rarely do."""

from __future__ import annotations

import numpy as np

from signspot.geometry.table import Table

# The direction in which level words run, in a picture that needs 0, 1, 2 or 3 quarter turns anticlockwise.
HEADINGS = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]], np.float32)
UPRIGHT_ADVANTAGE = 1.2
LEAST_PROOF = 0.3  # words, for turning a picture


def needed_turns(pictures: np.ndarray, headings: np.ndarray, chances: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` pictures, the quarter turns anticlockwise that set the most right words upright."""
    ways = (headings[:, None] * HEADINGS).sum(2).argmax(1)
    votes = np.bincount(pictures * len(HEADINGS) + ways, chances, count * len(HEADINGS))
    return (votes.reshape(count, -1) * [UPRIGHT_ADVANTAGE, 1, 1, 1] + [LEAST_PROOF, 0, 0, 0]).argmax(1)


def turned_back(words: Table, turns: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The contours of words in turned pictures, in the pixels of the pictures as given, which have `sizes`."""
    own, x, y = turns[words.picture], words.contour[..., :1], words.contour[..., 1:]
    origins = (np.array([[0, 0], [1, 0], [1, 1], [0, 1]])[own] * sizes[words.picture]).astype(np.float32)
    return origins[:, None] + x * HEADINGS[own, None] + y * HEADINGS[(own + 1) % 4, None]
