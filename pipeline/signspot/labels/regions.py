"""What every label format is parsed into."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

MAX_COORDINATE = 1e7


class Region(NamedTuple):
    """One outline and its text, as the file has them. It may be a word or a whole line."""

    points: np.ndarray
    text: str
    confidence: float | None = None
    difficult: bool = False


class Labelled(NamedTuple):
    """The regions of one image, or of one page of it."""

    source: str
    regions: list[Region]
    page: int = 1


def points_of(numbers: Sequence[Any]) -> np.ndarray:
    """Pairs up x1, y1, x2, y2, ..., which may still be text."""
    try:
        values = np.array(numbers, float).ravel()
    except (TypeError, ValueError):
        raise ValueError(f"coordinates must be numbers, not {str(numbers)[:80]}") from None
    if not len(values) or len(values) % 2 or not (abs(values) < MAX_COORDINATE).all():
        raise ValueError(f"expected x,y pairs in pixels, found {str(numbers)[:80]}")
    return values.reshape(-1, 2)


def box_points(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return points_of([left, top, right, top, right, bottom, left, bottom])
