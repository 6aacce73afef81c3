"""The polygons of lines and blocks."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from signspot.layout.spines import Spines, to_points, unit
from signspot_client.results import Polygon


def line_outlines(words: Spines, order: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along the top edges of each chain of words, then back along their bottoms: all points, and each one's chain."""
    top, bottom = words.top[order], words.bottom[order]
    # Where a word starts inside the one before it, the outline must not double back.
    kept = np.ones(top.shape, bool)
    for edge in (top, bottom):
        kept[1:] &= ((edge[1:] - edge[:-1, -1:]) * (edge[:-1, -1:] - edge[:-1, -2:-1]).conj()).real > 0
    kept[starts], kept[starts - 1, -1] = True, True
    chains = np.searchsorted(starts, np.nonzero(kept)[0], "right") - 1
    points, chains = np.concatenate([top[kept], bottom[kept][::-1]]), np.concatenate([chains, chains[::-1]])
    by_chain = np.argsort(chains, kind="stable")
    return points[by_chain], chains[by_chain]


def block_outlines(words: Spines, order: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `line_outlines`, for the rectangle that encloses each group of words along their slant."""
    groups = np.searchsorted(starts, np.arange(len(order)), "right") - 1
    chords = words.chord[order]
    slants = unit(np.bincount(groups, chords.real) + 1j * np.bincount(groups, chords.imag))
    points = np.concatenate([words.top[order], words.bottom[order]], 1) / slants[groups, None]
    left, top = (np.minimum.reduceat(axis.min(1), starts) for axis in (points.real, points.imag))
    right, bottom = (np.maximum.reduceat(axis.max(1), starts) for axis in (points.real, points.imag))
    corners = np.stack([left + 1j * top, right + 1j * top, right + 1j * bottom, left + 1j * bottom], 1)
    return (corners * slants[:, None]).ravel(), np.arange(len(starts)).repeat(4)


def to_polygons(points: np.ndarray, owners: np.ndarray, sizes: np.ndarray) -> list[Polygon]:
    """A polygon for each of `sizes` (n, 2), kept inside it, from `points` that are sorted by their `owners`."""
    pairs = list(zip(*to_points(points).clip(0, sizes[owners]).round(1).T.tolist(), strict=True))
    bounds = np.searchsorted(owners, np.arange(len(sizes) + 1)).tolist()
    return [tuple(pairs[start:end]) for start, end in pairwise(bounds)]
