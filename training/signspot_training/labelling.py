"""Self-training: finds words at several scales, and keeps those that the recognizers confirm."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np
import shapely

from signspot.detection.merging import settle_rivals
from signspot.geometry.contours import half_turn, heights
from signspot_training.config import Objective, Thresholds
from signspot_training.datasets import Label, Scene
from signspot_training.datasets.outlines import contours_of
from signspot_training.detection.predict import find_words
from signspot_training.recognition.crops import plain_crop
from signspot_training.recognition.predict import read_crops

LONG_SIDES = (768, 1216, 1792)
MAX_ENLARGEMENT = 3
MARGINS = (0, 0.04, 0.09)
THRESHOLDS = Thresholds(first=0.1, accept=0.22)
BEST_HEIGHT = 28  # in the detector's pixels; of two rival contours, the one found nearer this size is preferred
GIVEN_RANK = 0.5  # a region that the data set itself labels gives way to any surer contour


def _candidates(detector: Any, image: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    longest = max(image.shape[:2])
    contours, scores, ranks = [given], [np.zeros(len(given))], [np.full(len(given), GIVEN_RANK)]
    for side in sorted({min(side, MAX_ENLARGEMENT * longest) for side in LONG_SIDES}):
        found, sureness = find_words(detector, image, side, Objective(), THRESHOLDS)
        misfit = np.abs(np.log(np.maximum(heights(found) * side / longest, 1) / BEST_HEIGHT))
        contours.append(found)
        scores.append(sureness)
        ranks.append(sureness - 0.06 * misfit)
    everything, all_scores = np.concatenate(contours), np.concatenate(scores)
    kept = settle_rivals(everything, np.concatenate(ranks))
    leftwards = everything[:, 15:16, :1] < everything[:, :1, :1]  # the photos are taken to be upright
    return np.where(leftwards, half_turn(everything), everything)[kept], all_scores[kept]


def lie_in(contours: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """Whether each contour's middle is inside one of the regions."""
    middles, shapes = shapely.points(contours[:, 7:25:17].mean(1)), shapely.make_valid(shapely.polygons(regions))
    return np.isin(np.arange(len(contours)), shapely.STRtree(shapes).query(middles, "within")[0])


def _vote(readings: list[tuple[str, float]]) -> tuple[str, float, float]:
    """The commonest text, the share of readings that give it, and their mean confidence."""
    text, count = Counter(text for text, _ in readings).most_common(1)[0]
    return text, count / len(readings), float(np.mean([chance for read, chance in readings if read == text]))


def judge(contour: np.ndarray, score: float, vouched: bool, readings: list[tuple[str, float]]) -> Label:
    """A word with its text, a word too hard to spell, or a region that training should ignore."""
    text, agreement, confidence = _vote(readings)
    legible = any(map(str.isalnum, text)) and agreement >= 0.5 and confidence > 0.5
    spelt = legible and agreement > 0.8 and confidence > 0.72
    if (
        vouched
        or (score > 0.75 and confidence > 0.25)
        or (legible and score > 0.5)
        or (spelt and len(text) > 2 and score > 0.3)
    ):
        return Label(contour, text if spelt else "")
    return Label(contour, "", ignored=True)


def relabel(scene: Scene, detector: Any, recognizers: list[Any]) -> Scene:
    """Labels a photo afresh. Its own regions, if it has any, are taken as hints."""
    image = scene.pixels()
    given = contours_of([word for word in scene.words if not word.ignored])
    contours, scores = _candidates(detector, image, given)
    crops = [plain_crop(image, contour, margin) for contour in contours for margin in MARGINS]
    readings = [read_crops(recognizer, crops) for recognizer in recognizers]
    labels = []
    for index, (contour, score, vouched) in enumerate(zip(contours, scores, lie_in(contours, given), strict=True)):
        views = slice(index * len(MARGINS), (index + 1) * len(MARGINS))
        labels.append(judge(contour, score, vouched, [reading for member in readings for reading in member[views]]))
    return Scene(scene.image, labels + [word for word in scene.words if word.ignored], scene.as_displayed)
