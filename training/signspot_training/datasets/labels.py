"""What every layout is read into."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from signspot.labels.regions import Region
from signspot_training.datasets.image_files import load_pixels


@dataclass(frozen=True, eq=False)
class Label:
    """One region of a photo. `text` is NFC, and empty where the set gives none or the region is ignored."""

    points: np.ndarray
    text: str
    ignored: bool = False


@dataclass(frozen=True)
class Scene:
    image: Path
    words: list[Label]
    as_displayed: bool = False  # the labels fit the photo once EXIF has turned it

    def pixels(self) -> np.ndarray:
        return load_pixels(self.image, self.as_displayed)


@dataclass(frozen=True, eq=False)
class WordCrop:
    """A picture of one word. `quad` (4, 2) is where the word lies in it, clockwise from its top left."""

    image: Path
    text: str
    quad: np.ndarray | None = None


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def make_label(region: Region) -> Label:
    """A text of `#` alone marks a region to ignore, and only such a region may lack an area."""
    points, text = region.points.astype(np.float32), clean(region.text)
    if region.difficult or set(text) == {"#"}:
        return Label(points, "", True)
    if len(points) < 3:
        raise ValueError(f"a word needs at least three points, found {len(points)}")
    return Label(points, text)
