"""Geometry of contours.

A contour is 32 points: 16 along a word's top edge in reading order, then 16 back along its bottom. Pixel (0, 0)
covers the square from (0, 0) to (1, 1). The functions take one contour (32, 2) or many (..., 32, 2).
"""

from __future__ import annotations

import numpy as np

POINTS = 32
EDGE_POINTS = POINTS // 2


def no_contours() -> np.ndarray:
    return np.zeros((0, POINTS, 2), np.float32)


def sizes(vectors: np.ndarray) -> np.ndarray:
    """The lengths of vectors (..., 2). numpy is slow to reduce along so short an axis, as `norm` does."""
    return np.hypot(vectors[..., 0], vectors[..., 1])


def edges(contours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The top and bottom edges, both in reading order."""
    return contours[..., :EDGE_POINTS, :], contours[..., : EDGE_POINTS - 1 : -1, :]


def from_edges(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.concatenate([top, bottom[..., ::-1, :]], -2).astype(np.float32)


def midline(contours: np.ndarray) -> np.ndarray:
    top, bottom = edges(contours)
    return (top + bottom) / 2


def lengths(contours: np.ndarray) -> np.ndarray:
    middle = midline(contours)
    return sizes(middle[..., 1:, :] - middle[..., :-1, :]).sum(-1)


def heights(contours: np.ndarray) -> np.ndarray:
    top, bottom = edges(contours)
    return sizes(top - bottom).sum(-1) / EDGE_POINTS


def half_turn(contours: np.ndarray) -> np.ndarray:
    """The same outlines, read from their other end."""
    return np.roll(contours, EDGE_POINTS, -2)


def from_quads(quads: np.ndarray) -> np.ndarray:
    """`quads` (..., 4, 2) run clockwise from the word's top left."""
    top = np.linspace(quads[..., 0, :], quads[..., 1, :], EDGE_POINTS, axis=-2)
    bottom = np.linspace(quads[..., 3, :], quads[..., 2, :], EDGE_POINTS, axis=-2)
    return from_edges(top, bottom)


def from_box(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return from_quads(np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32))


def resample(line: np.ndarray, count: int = EDGE_POINTS) -> np.ndarray:
    """`count` evenly spaced points along one open line (n, 2)."""
    along = np.concatenate([[0], np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()])
    at = np.linspace(0, along[-1], count)
    return np.stack([np.interp(at, along, line[:, 0]), np.interp(at, along, line[:, 1])], 1).astype(np.float32)


def bounds(contours: np.ndarray) -> np.ndarray:
    """Boxes (..., 4): left, top, right, bottom."""
    axes = np.ascontiguousarray(contours.swapaxes(-1, -2))
    return np.concatenate([axes.min(-1), axes.max(-1)], -1)


def directions(contours: np.ndarray) -> np.ndarray:
    """Unit vectors from each word's start to its end."""
    middle = midline(contours)
    chords = middle[..., -1, :] - middle[..., 0, :]
    return chords / np.maximum(sizes(chords)[..., None], 1e-6)


def quarter_turn(contours: np.ndarray) -> np.ndarray:
    """Straight contours on the same corners, read from the next one clockwise."""
    return from_quads(contours[..., [EDGE_POINTS - 1, EDGE_POINTS, POINTS - 1, 0], :])


def aspects(contours: np.ndarray) -> np.ndarray:
    """Lengths, in heights."""
    return lengths(contours) / np.maximum(heights(contours), 1e-3)


def sections(contours: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The part of each contour (n, 32, 2) between two shares of its length, which may lie past its ends."""
    at = (starts[:, None] + (stops - starts)[:, None] * np.linspace(0, 1, EDGE_POINTS)) * (EDGE_POINTS - 1)
    knots = at.astype(int).clip(0, EDGE_POINTS - 2)
    shares = np.hstack([at - knots, (at - knots)[:, ::-1]]).astype(np.float32)[..., None]
    rows, points = POINTS * np.arange(len(contours))[:, None], contours.reshape(-1, 2)
    before, after = (points.take(rows + np.hstack([k, POINTS - 1 - k[:, ::-1]]), 0) for k in (knots, knots + 1))
    return before + (after - before) * shares


def padded(contours: np.ndarray, across: float, along: float = 0) -> np.ndarray:
    """With a share of their height added above and below, and a share of their length at each end."""
    top, bottom = edges(contours)
    chords = top[..., -1:, :] - top[..., :1, :]
    outward, down = chords * np.linspace(-along, along, EDGE_POINTS)[:, None], (bottom - top) * across
    return from_edges(top + outward - down, bottom + outward + down)
