"""The figures that training reports as it runs, from the networks alone: no second look, fusion or lexicon."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from signspot.detection.ctnet import refine
from signspot.detection.detector import Seen
from signspot.detection.look import detector_of
from signspot.geometry.overlaps import settle_rivals
from signspot.networks.weights import Weights
from signspot_client import Word
from signspot_training.config import DetectorRecipe, Validation
from signspot_training.datasets import holds_words, read_scenes, read_words
from signspot_training.datasets.image_files import load_pixels
from signspot_training.datasets.label_contours import contours_of
from signspot_training.detection.inference import TorchNetworks
from signspot_training.evaluation.metrics import Tally, fold
from signspot_training.networks import Detector, LineReader
from signspot_training.recognition.crops import plain_crop, whole_word
from signspot_training.recognition.pieces import plain_strip
from signspot_training.recognition.predict import read_crops


def find_words(detector: Detector, image: np.ndarray, long_side: int, recipe: DetectorRecipe) -> np.ndarray:
    """The contours, in the image's own pixels, that the pipeline's CT-Net gives in one look at this size."""
    one_to_one, own, shipped = recipe.objective.assignment == "one-to-one", recipe.thresholds, Weights.open()
    networks, scale = TorchNetworks(detector, one_to_one), long_side / max(image.shape[:2])
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    sheet = np.pad(small, [*((0, -side % networks.side_step) for side in small.shape[:2]), (0, 0)])
    seen = Seen(networks, networks.run_all("trunk", [{"image": sheet[None]}]))
    thresholds = replace(
        shipped.thresholds, hint=own.first, candidate=own.first, sure_word=own.early_stop, sure_background=0
    )
    first = detector_of(shipped.members["ctnet"]).outlines(seen, thresholds)
    stop = thresholds if recipe.objective.rescore else None
    contours, verdicts = refine(seen, first.sheets, first.contours, stop, Counter())
    scores = verdicts[:, 0] if recipe.objective.rescore else first.scores
    contours, scores = contours[scores > own.accept] / scale, scores[scores > own.accept]
    return contours if one_to_one else contours[settle_rivals(contours, scores)]


class PhotoSplit:
    def __init__(self, split: Validation) -> None:
        self._long_side = split.long_side
        self._scenes = split.kept(read_scenes(split.path))

    def det_f(self, detector: Detector, recipe: DetectorRecipe) -> float:
        tally = Tally()
        for scene in self._scenes:
            contours = find_words(detector, scene.pixels(), self._long_side, recipe)
            tally.add_scene(scene.words, [Word("", 1, contour) for contour in contours])
        return tally.figures().get("det_f", 0)


def _labelled_words(split: Validation) -> Iterator[tuple[np.ndarray, np.ndarray, str]]:
    """Each word's picture, contour and text."""
    if holds_words(split.path):
        for word in split.kept(read_words(split.path)):
            image = load_pixels(word.image)
            yield image, whole_word(word, image), word.text
    else:
        for scene in split.kept(read_scenes(split.path)):
            image, labels = scene.pixels(), [label for label in scene.words if label.text]
            for contour, label in zip(contours_of(labels), labels, strict=True):
                yield image, contour, label.text


class WordSplit:
    def __init__(self, split: Validation) -> None:
        words = [(plain_crop(image, at), plain_strip(image, at), text) for image, at, text in _labelled_words(split)]
        if not words:
            raise ValueError(f"{split.path} has no word with a text to validate on")
        self._crops, self._strips, self._texts = map(list, zip(*words, strict=True))

    def word_acc(self, recognizer: Any) -> float:
        crops = self._strips if isinstance(recognizer, LineReader) else self._crops
        readings = zip(read_crops(recognizer, crops), self._texts, strict=True)
        return round(100 * sum(fold(read) == fold(text) for (read, _), text in readings) / len(self._texts), 1)
