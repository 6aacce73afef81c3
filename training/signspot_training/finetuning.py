"""The recipes that adapt trained networks to one data set."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from signspot.geometry.contours import aspects, heights
from signspot.outputs.fonts import FONT_PATH
from signspot_training.config import DetectorRecipe, RecognizerRecipe
from signspot_training.datasets import Scene
from signspot_training.datasets.label_contours import contours_of

SIDES = (900, 2400)
LEAST_HEIGHT = 18  # of the median word, in the detector's pixels
SAMPLE = 30
HOLD_OUT = 10  # without a validation set, every tenth image is one
LINE_ASPECT = 5.5  # in heights: a third of MSRA-TD500's lines are longer, and a tenth of Total-Text's words
# The layers that see strokes stay as they are: that is faster, and a small set cannot spoil them.
DETECTOR_RATES = {
    "detector": 4e-4,
    "sast": 1e-3,
    **{f"detector.trunk.backbone.{layer}": 0 for layer in ("conv1", "bn1", "layer1", "layer2")},
}
LETTER_HEADS = ("letters", "vision_letters", "language_letters", "fused_letters", "ctc_letters")


def suitable_side(scenes: list[Scene]) -> int:
    """The long side at which the detector sees these photos: larger than usual where their words are small."""
    shares: list[float] = []
    for scene in scenes[:: len(scenes) // SAMPLE + 1]:
        contours = contours_of([word for word in scene.words if not word.ignored])
        shares.extend(heights(contours) / max(scene.pixels().shape))
    return int(np.clip(LEAST_HEIGHT / max(float(np.median(shares)), 1e-4), *SIDES)) if shares else SIDES[0]


def labels_lines(scenes: list[Scene]) -> bool:
    """Whether the labels mark lines and not words: by the spaces in their texts, or without texts by their shape."""
    labels = [word for scene in scenes for word in scene.words if not word.ignored]
    if texts := [label.text for label in labels if label.text]:
        return sum(" " in text for text in texts) > len(texts) / 3
    return bool(labels and np.mean(aspects(contours_of(labels)) > LINE_ASPECT) > 1 / 5)


@dataclass(frozen=True)
class FineTuning:
    data: Path
    validation: Path | None
    steps: int
    fonts: list[Path]

    def _shared(self, rates: dict[str, float], share: float, **both: int) -> dict[str, Any]:
        run = {"steps": self.steps, "warmup_steps": self.steps // 10 + 1, "averaging": 0.95, "reports": 3}
        return {
            "run": run | {"rates": rates},
            "sources": {
                "own": {"path": self.data, "share": share, "hold_out": 0 if self.validation else HOLD_OUT} | both
            },
            "validation": {
                "own": {"path": self.validation or self.data, "every": 1 if self.validation else HOLD_OUT} | both
            },
        }

    def detector(self, start: dict[str, Any], long_side: int) -> DetectorRecipe:
        own = {"task": "detector", "batch": 4, "size": 512, "sast": "sast" in start}
        return DetectorRecipe.model_validate(self._shared(DETECTOR_RATES, 1, long_side=long_side) | own)

    def recognizers(self, start: dict[str, Any]) -> RecognizerRecipe:
        """All of them, since they share an alphabet. Rendered words keep the shipped languages in mind."""
        members = {name: 1 for name, network in start.items() if "letters" in network.options}
        rates: dict[str, float] = {}
        for name in members:
            rates |= {name: 1.5e-4, f"{name}.local": 0} | {f"{name}.{head}": 3e-3 for head in LETTER_HEADS}
        rendering = {"fonts": [FONT_PATH, *self.fonts], "languages": {"vi": {}, "en": {}}}
        own = {"task": "recognizers", "batch": 32, "members": members, "rendering": rendering}
        return RecognizerRecipe.model_validate(self._shared(rates, 0.6) | own)
