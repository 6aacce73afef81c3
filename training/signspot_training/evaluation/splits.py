"""A labelled split, whichever of the three kinds of label it has."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from signspot_client import Word
from signspot_training.datasets import holds_words, read_scenes, read_words
from signspot_training.datasets.pictures import load_pixels
from signspot_training.evaluation.metrics import Tally

TRANSCRIPTS = "words.json"


@dataclass(frozen=True)
class Split:
    kind: str  # "crop", "transcript" or "scene"
    labels: dict[Path, Any]  # in the order of the images' names
    as_displayed: bool = False  # the labels fit the photos once EXIF has turned them

    @classmethod
    def open(cls, path: Path, every: int = 1) -> Split:
        labels: dict[Path, Any]
        as_displayed = False
        if holds_words(path):
            kind, labels = "crop", {crop.image: crop.text for crop in read_words(path)}
        elif (path / TRANSCRIPTS).is_file():
            listed = json.loads((path / TRANSCRIPTS).read_bytes())
            kind, labels = "transcript", {path / "images" / name: words for name, words in listed.items()}
        else:
            scenes = read_scenes(path)
            kind, labels = "scene", {scene.image: scene.words for scene in scenes}
            as_displayed = any(scene.as_displayed for scene in scenes)
        return cls(kind, {image: labels[image] for image in sorted(labels)[::every]}, as_displayed)

    def pixels(self, image: Path) -> np.ndarray:
        return load_pixels(image, self.as_displayed)

    def score(self, tally: Tally, image: Path, words: Sequence[Word]) -> list[bool | None]:
        return getattr(tally, f"add_{self.kind}")(self.labels[image], words)
