"""A labelled split, whichever kind of label it has."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from signspot_client import Word
from signspot_client.errors import located
from signspot_training.datasets import holds_words, read_scenes, read_words
from signspot_training.datasets.image_files import load_pixels
from signspot_training.datasets.labels import clean
from signspot_training.evaluation.metrics import Tally

# The kinds whose labels have no positions, each with the file that lists them by image.
LISTS = {"page": "lines.json", "menu": "dishes.json", "transcript": "words.json"}


@dataclass(frozen=True)
class Split:
    kind: str  # "crop", "scene", or one of `LISTS`
    labels: dict[Path, Any]  # in the order of the images' names
    as_displayed: bool = False  # the labels fit the photos once EXIF has turned them
    capitals: bool = False  # the pages' labels hold no small letter, so they cannot judge letter case

    @classmethod
    def open(cls, path: Path, every: int = 1) -> Split:
        labels: dict[Path, Any]
        as_displayed = capitals = False
        if holds_words(path):
            kind, labels = "crop", {crop.image: crop.text for crop in read_words(path)}
        elif kind := next((kind for kind, name in LISTS.items() if (path / name).is_file()), ""):
            with located(str(path / LISTS[kind])):
                listed = json.loads((path / LISTS[kind]).read_bytes())
                labels = {
                    path / "images" / name: list(map(_dish if kind == "menu" else clean, listed[name]))
                    for name in listed
                }
            as_displayed = True
            capitals = kind == "page" and "".join(line for lines in labels.values() for line in lines).isupper()
        else:
            scenes = read_scenes(path)
            kind, labels = "scene", {scene.image: scene.words for scene in scenes}
            as_displayed = any(scene.as_displayed for scene in scenes)
        return cls(kind, {image: labels[image] for image in sorted(labels)[::every]}, as_displayed, capitals)

    def pixels(self, image: Path) -> np.ndarray:
        return load_pixels(image, self.as_displayed)

    def score(self, tally: Tally, image: Path, words: Sequence[Word]) -> list[bool | None]:
        """Whether each of `words`, which are in reading order, is right, or None where nobody can tell."""
        if self.kind == "page":
            return tally.add_page(self.labels[image], words, self.capitals)
        return getattr(tally, f"add_{self.kind}")(self.labels[image], words)


def _dish(entry: list[Any]) -> tuple[str, int]:
    name, price = entry
    return clean(name), int(price)
