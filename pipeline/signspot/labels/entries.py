"""What every member's results are read into."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from signspot_client import Word
from signspot_client.results import Polygon

UNKNOWN_CONFIDENCE = 0.5  # loses to a sure reading, and beats a doubtful one
MAX_COORDINATE = 1e7


@dataclass(frozen=True)
class Entry:
    """One member's words for one image. `source` may lack its folder and its suffix."""

    source: str
    words: tuple[Word, ...]
    page: int = 1
    size: tuple[int, int] | None = None

    def trusted(self, factor: float) -> Entry:
        return replace(self, words=tuple(replace(w, confidence=round(w.confidence * factor, 5)) for w in self.words))


def words_of(points: Any, text: str, confidence: float | None) -> list[Word]:
    """A region as a `Word`, though it may be a whole line. Nothing if it is marked to be ignored."""
    text = unicodedata.normalize("NFC", text).strip()
    if text == "###":
        return []
    points = np.array(points, float).reshape(-1, 2)
    if len(points) < 3 or not (abs(points) < MAX_COORDINATE).all():
        raise ValueError(f"a polygon needs three points or more, in pixels, not {points.ravel().tolist()[:8]}")
    confidence = UNKNOWN_CONFIDENCE if confidence is None else float(confidence)
    if not 0 <= confidence <= 1:
        raise ValueError(f"a confidence runs from 0 to 1, not {confidence}")
    # A detector's box without text must not beat a reading of the same word.
    return [Word(text, confidence if text else 0.0, to_polygon(points))]


def to_polygon(points: np.ndarray) -> Polygon:
    return tuple((x, y) for x, y in points.round(1).tolist())
