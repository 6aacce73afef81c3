"""Self-training: joins what the reader finds in a photo with the labels that the photo already has."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from signspot.geometry.polygons import region
from signspot_client import Word
from signspot_training.datasets import Label, Scene
from signspot_training.datasets.word_gaps import split_line

SPELT = 0.85  # a word of this confidence keeps its text...
FOUND = 0.35  # ...and one of this teaches only the detector. Training ignores the rest.
TOUCHED = 0.3  # shares of a region that lie under others
EXPLAINED = 0.6


def _cover(labels: list[Label], others: list[Label]) -> np.ndarray:
    """The share of each label that lies under the others."""
    regions = np.array([region(label.points) for label in labels], object)
    under = shapely.intersection(regions, shapely.union_all([region(label.points) for label in others]))
    return shapely.area(under) / np.maximum(shapely.area(regions), 1e-6)


def _clear_of(labels: list[Label], others: list[Label]) -> list[Label]:
    return [label for label, cover in zip(labels, _cover(labels, others), strict=True) if cover < TOUCHED]


def _label_of(word: Word) -> Label:
    text = word.text if word.confidence >= SPELT else ""
    return Label(np.array(word.polygon, np.float32), text, ignored=word.confidence < FOUND)


def relabel(scene: Scene, image: np.ndarray, words: Sequence[Word]) -> Scene:
    """The scene's labels that have a text stay, cut into words. Those without one give way to the reader's `words`."""
    settled = [word for label in scene.words if label.text or label.ignored for word in split_line(image, label)]
    read = _clear_of([_label_of(word) for word in words], settled)
    found, doubtful = ([label for label in read if label.ignored == ignored] for ignored in (False, True))
    hints = [label for label in scene.words if not label.text and not label.ignored]
    # A hint that found words cover only in part holds something more, and nobody knows where.
    left = [
        Label(hint.points, "", ignored=bool(cover >= TOUCHED))
        for hint, cover in zip(hints, _cover(hints, found), strict=True)
        if cover < EXPLAINED
    ]
    return Scene(scene.image, settled + found + left + _clear_of(doubtful, left), scene.as_displayed)
