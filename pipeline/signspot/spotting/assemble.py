"""Builds the result types from contours and texts."""

from __future__ import annotations

import numpy as np

from signspot.geometry.contours import EDGE_POINTS, edges, heights
from signspot.layout.lines import line_polygon
from signspot_client import Line, Word
from signspot_client.results import Polygon

TOLERANCE = 0.06  # of a word's height: how far a polygon with fewer points may stray from the contour


def simplified(contours: np.ndarray) -> list[np.ndarray]:
    """For each contour, the fewest of its points (4, 8, 12 or all 32) that keep its shape."""
    rails = np.stack(edges(contours), 1) @ np.array([1, 1j])
    steps, allowed = np.ones(len(contours), int), np.maximum(TOLERANCE * heights(contours), 0.5)
    for step in (3, 5, 15):
        before = np.minimum(np.arange(EDGE_POINTS) // step * step, EDGE_POINTS - 1 - step)
        chords = rails[..., before + step] - rails[..., before]
        strays = np.abs(((rails - rails[..., before]) * chords.conj()).imag) / np.maximum(np.abs(chords), 1e-6)
        steps[strays.max((1, 2)) <= allowed] = step
    return [
        np.concatenate([contour[:EDGE_POINTS:step], contour[EDGE_POINTS::step]])
        for contour, step in zip(contours, steps, strict=True)
    ]


def to_polygon(points: np.ndarray, size: tuple[int, int]) -> Polygon:
    return tuple((x, y) for x, y in points.astype(float).clip(0, size).round(1).tolist())


def to_words(contours: np.ndarray, texts: list[str], confidences: np.ndarray, size: tuple[int, int]) -> list[Word]:
    return [
        Word(text, round(confidence, 3), to_polygon(points, size))
        for text, confidence, points in zip(texts, confidences.tolist(), simplified(contours), strict=True)
    ]


def in_lines(
    words: list[Word], contours: np.ndarray, lines: list[list[int]], size: tuple[int, int]
) -> tuple[tuple[Word, ...], tuple[Line, ...]]:
    """The words of `lines` in reading order, and the lines that point to them."""
    ordered: list[Word] = []
    built = []
    for line in lines:
        positions = tuple(range(len(ordered), len(ordered) + len(line)))
        ordered += [words[index] for index in line]
        polygon = to_polygon(line_polygon(contours[line]), size) if len(line) > 1 else ordered[-1].polygon
        built.append(Line(" ".join(words[index].text for index in line), polygon, positions))
    return tuple(ordered), tuple(built)
