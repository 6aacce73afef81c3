"""Strips: smooth bands along lines of word outlines, which run on past their ends.

Points are complex numbers here.
"""

from __future__ import annotations

import numpy as np

from signspot.geometry.contours import EDGE_POINTS, edges, from_edges, heights, lengths, midline, sizes

KNOTS = np.linspace(0, 1, 4)  # the points of a word that a strip is fitted to, as shares of its length
BENT = 0.14  # heights: how far a line's words may stray from a straight one before its strip bends
TAPER_STIFFNESS = 0.15  # a word without tall letters is lower, which is not perspective
MARGIN = 1.25  # a strip's height, in the mean height of its words
UNIT = 16  # lengths are summed in whole sixteenths of a pixel, so that other lines round nothing


def strips(contours: np.ndarray, starts: np.ndarray, longest: float, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Contours that go on `reach` heights past their words, and each one's first word.

    `contours` come line after line, from `starts`. A line of over `longest` heights gets several strips.
    """
    middles, long, tall = midline(contours), lengths(contours), heights(contours)
    gaps = sizes(middles[:, 0] - np.roll(middles[:, -1], 1, 0)) * _ahead(middles)
    gaps[starts] = 0
    ends = np.rint((long + gaps) * UNIT).astype(np.int64).clip(1).cumsum()
    begins = ends - np.rint(long * UNIT).astype(np.int64).clip(1)

    line = _groups(starts, len(contours))
    line_begins, line_ends = begins[starts], np.maximum.reduceat(ends, starts)
    counts = np.ceil((line_ends - line_begins) / UNIT / longest / _means(tall, long + 1e-3, starts).clip(1))
    pieces = (((begins + ends) / 2 - line_begins[line]) * (counts / (line_ends - line_begins))[line]).astype(int)
    starts = np.flatnonzero((np.diff(pieces, prepend=0) != 0) | (np.diff(line, prepend=-1) != 0))

    strip = _groups(starts, len(contours))
    origins, spans = np.minimum.reduceat(begins, starts), np.maximum.reduceat(ends, starts)
    spans = spans - origins
    at = ((begins - origins[strip])[:, None] + (ends - begins)[:, None] * KNOTS) * 2 / spans[strip, None] - 1
    return _fitted(contours, at, long + 1e-3, starts, spans / UNIT, reach), starts


def _ahead(middles: np.ndarray) -> np.ndarray:
    """1 where a word starts after the one before it ends, and -1 where the two overlap."""
    return np.sign(((middles[:, 0] - np.roll(middles[:, -1], 1, 0)) * (middles[:, -1] - middles[:, 0])).sum(1))


def _groups(starts: np.ndarray, count: int) -> np.ndarray:
    return starts.searchsorted(np.arange(count), "right") - 1


def _means(values: np.ndarray, weights: np.ndarray, starts: np.ndarray) -> np.ndarray:
    weights = weights.reshape(-1, *[1] * (values.ndim - 1))
    return np.add.reduceat(values * weights, starts) / np.add.reduceat(weights, starts)


def _fitted(
    contours: np.ndarray, at: np.ndarray, weights: np.ndarray, starts: np.ndarray, spans: np.ndarray, reach: float
) -> np.ndarray:
    """`at` (n, 4) places each word's knots along its strip, from -1 to 1."""
    top, bottom = (edge[:, ::5, 0] + 1j * edge[:, ::5, 1] for edge in edges(contours.astype(float)))
    strip, spine, powers = _groups(starts, len(at)), (top + bottom) / 2, at[..., None] ** np.arange(4)

    def mean(values: np.ndarray) -> np.ndarray:
        return _means(values.mean(1), weights, starts)

    # Least squares for the spine: a cubic, or a straight line wherever that fits well enough.
    normal, moments = mean(powers[..., None] * powers[..., None, :]), mean(powers * spine[..., None])[..., None]
    straight, cubic = (np.linalg.solve(normal + np.diag([0, 1e-9, k, k]), moments)[..., 0] for k in (1e9, 1e-4))
    tall = mean(abs(bottom - top)).clip(1)
    strays = np.sqrt(mean(abs((powers * (cubic - straight)[strip, None]).sum(2)) ** 2))
    curve = np.where((strays > BENT * tall)[:, None], cubic, straight)

    # From top to bottom, relative to the spine's direction: its slant is kept, and its length may taper.
    downs = (bottom - top) / _directions(curve[strip], at)
    down, centre = mean(downs), mean(at)
    taper = mean(abs(downs) * (at - centre[strip, None])) / (mean(at**2) - centre**2 + TAPER_STIFFNESS) / tall

    wanted = np.linspace(-1, 1, EDGE_POINTS) * (1 + 2 * reach * tall / spans)[:, None]
    within = wanted.clip(-1, 1)
    ahead = _directions(curve, within)
    middles = (within[..., None] ** np.arange(4) * curve[:, None]).sum(2) + (wanted - within) * ahead * spans[
        :, None
    ] / 2
    half = ahead * down[:, None] * (1 + taper[:, None] * (within - centre[:, None])).clip(0.5) * MARGIN / 2
    return from_edges(*(np.stack([edge.real, edge.imag], -1) for edge in (middles - half, middles + half)))


def _directions(curves: np.ndarray, at: np.ndarray) -> np.ndarray:
    tangents = curves[:, 1:2] + 2 * curves[:, 2:3] * at + 3 * curves[:, 3:] * at**2
    return np.exp(1j * np.angle(tangents))
