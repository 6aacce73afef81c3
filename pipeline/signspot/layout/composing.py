"""Makes pages of words: puts them in reading order, in lines and blocks."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from signspot.layout.lines import group_lines, line_polygon
from signspot_client import Line, Page, Word
from signspot_client.results import Polygon

# Takes pictures (m,) and points (m, k, 2) in them, and gives the colours there: uint8 (m, k, 3).
Probe = Callable[[np.ndarray, np.ndarray], np.ndarray]

UPRIGHT = np.array([1, -1j, -1, 1j])  # turns a point anticlockwise by 0 to 3 quarters


def compose(
    sizes: np.ndarray,
    turns: np.ndarray,
    pictures: np.ndarray,
    contours: np.ndarray,
    words: Sequence[Word],
    probe: Probe | None = None,
) -> list[Page]:
    """A page for each of `sizes` (p, 2), which `turns` (p,) anticlockwise quarter turns would make upright.

    Each word has its picture and its contour (32, 2) in that picture's own pixels.
    """
    pages = []
    for picture, (width, height) in enumerate(sizes.tolist()):
        own = np.flatnonzero(pictures == picture)
        upright = (contours[own, :, 0] + 1j * contours[own, :, 1]) * UPRIGHT[turns[picture]]
        ordered: list[Word] = []
        lines = []
        for line in group_lines(np.stack([upright.real, upright.imag], -1)):
            members = [words[index] for index in own[line]]
            polygon = to_polygon(line_polygon(contours[own[line]]), (width, height))
            positions = tuple(range(len(ordered), len(ordered) + len(line)))
            text, confidence = " ".join(word.text for word in members), min(word.confidence for word in members)
            lines.append(Line(text, polygon if len(line) > 1 else members[0].polygon, positions, confidence))
            ordered += members
        pages.append(Page("", 1, width, height, tuple(ordered), tuple(lines)))
    return pages


def compose_page(size: tuple[int, int], contours: np.ndarray, words: Sequence[Word], turns: int = 0) -> Page:
    """`compose` for one picture whose pixels are not at hand."""
    return compose(np.array([size]), np.array([turns]), np.zeros(len(words), int), contours, words)[0]


def to_polygon(points: np.ndarray, size: tuple[int, int]) -> Polygon:
    return tuple((x, y) for x, y in points.astype(float).clip(0, size).round(1).tolist())
