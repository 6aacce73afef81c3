"""Draws each step's pictures for the detector: views of labelled photos, rendered signs and pages."""

from __future__ import annotations

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from torch.utils.data import default_collate

from signspot.recognition.alphabet import Alphabet
from signspot_training.augmentation.reframing import random_view, warp
from signspot_training.config import DetectorRecipe, Source
from signspot_training.datasets import Scene, read_scenes
from signspot_training.datasets.label_contours import contours_of
from signspot_training.detection.targets import make_targets
from signspot_training.loop import Batch
from signspot_training.synthesis.backgrounds import Backgrounds
from signspot_training.synthesis.staging import SceneRenderer
from signspot_training.synthesis.typesetter import Typesetter

SCALE_SPREAD = 0.62  # natural logarithm


class Picture(NamedTuple):
    image: np.ndarray
    contours: np.ndarray
    cared: np.ndarray
    trust: float = 1


def _load(scene: Scene, source: Source) -> Picture:
    image, contours = scene.pixels(), contours_of(scene.words)
    scale = source.long_side * math.exp(SCALE_SPREAD) / max(image.shape)
    if scale < 1:  # no view needs more pixels than this
        image, contours = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), contours * scale
    return Picture(image, contours, np.array([not word.ignored for word in scene.words], bool), source.trust)


def _rendered(render: Callable[[Random], tuple[np.ndarray, np.ndarray]], rng: Random) -> Picture:
    image, contours = render(rng)
    if rng.random() < 0.5:
        image = cv2.GaussianBlur(image, (5, 5), rng.uniform(0.3, 1))
    return Picture(image, contours, np.ones(len(contours), bool))


class SceneBatches:
    def __init__(self, recipe: DetectorRecipe) -> None:
        self._size, self._count = recipe.size, recipe.batch
        self._makers: list[Callable[[Random], Picture]] = []
        self._shares = [source.share for source in recipe.sources.values()]
        for source in recipe.sources.values():
            with ThreadPoolExecutor() as pool:
                photos = list(pool.map(partial(_load, source=source), source.kept(read_scenes(source.path))))
            if not photos:
                raise ValueError(f"{source.path} holds no photos")
            self._makers.append(partial(self._view, photos, source.long_side))
        if rendering := recipe.rendering:
            renderer = SceneRenderer(Typesetter(rendering, Alphabet()), Backgrounds(rendering.backgrounds), recipe.size)
            self._makers += [partial(_rendered, renderer.signs), partial(_rendered, renderer.page)]
            self._shares += [recipe.signs, recipe.pages]

    def _view(self, photos: list[Picture], long_side: int, rng: Random) -> Picture:
        image, contours, cared, trust = rng.choice(photos)
        scale = long_side / max(image.shape) * math.exp(rng.uniform(-SCALE_SPREAD, SCALE_SPREAD))
        if cared.any() and rng.random() < 0.7:
            centre, leeway = contours[rng.choice(np.flatnonzero(cared).tolist())].mean(0), 0.25
        else:
            centre, leeway = np.array([rng.uniform(0.3, 0.7) * side for side in image.shape[1::-1]]), 0
        target = np.array([0.5 + rng.uniform(-leeway, leeway) for _ in range(2)]) * self._size
        view = random_view(rng, centre, scale, target)
        image, contours = warp(image, contours, view, scale, self._size, rng.choice([0, 115, 255]))
        if rng.random() < 0.12:
            image = cv2.GaussianBlur(image, (5, 5), rng.uniform(0.5, 1.3))
        return Picture(image, contours, cared, trust)

    def draw(self, rng: Random) -> Batch:
        pictures = [make(rng) for make in rng.choices(self._makers, self._shares, k=self._count)]
        return default_collate(
            [
                {"images": image, "trust": np.float32(trust)} | make_targets(contours, cared, self._size)
                for image, contours, cared, trust in pictures
            ]
        )
