"""What every member's results are read into."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from signspot.images.capture import Capture
from signspot.labels.regions import Region
from signspot_client import Word
from signspot_client.results import Polygon

UNKNOWN_CONFIDENCE = 0.5  # loses to a sure reading, and beats a doubtful one
IGNORED = "###"


@dataclass(frozen=True)
class Entry:
    """One member's words for one image. `source` may lack its folder and its suffix."""

    source: str
    words: tuple[Word, ...]
    page: int = 1
    size: tuple[int, int] | None = None
    capture: Capture = Capture()  # noqa: RUF009  (it is immutable)

    def trusted(self, factor: float) -> Entry:
        return replace(self, words=tuple(replace(w, confidence=round(w.confidence * factor, 5)) for w in self.words))


def words_of(regions: Iterable[Region]) -> tuple[Word, ...]:
    """Each region that is not marked to be ignored, as a `Word`, though it may be a whole line."""
    return tuple(_word(region) for region in regions if region.text.strip() != IGNORED)


def _word(region: Region) -> Word:
    text = unicodedata.normalize("NFC", region.text).strip()
    if len(region.points) < 3:
        raise ValueError(f"a polygon needs three points or more, not {len(region.points)}")
    confidence = UNKNOWN_CONFIDENCE if region.confidence is None else float(region.confidence)
    if not 0 <= confidence <= 1:
        raise ValueError(f"a confidence runs from 0 to 1, not {confidence}")
    # A detector's box without text must not beat a reading of the same word.
    return Word(text, confidence if text else 0.0, rounded_polygon(region.points))


def rounded_polygon(points: np.ndarray) -> Polygon:
    return tuple((x, y) for x, y in points.round(1).tolist())
