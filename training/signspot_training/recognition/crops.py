"""Real words, cut out once and kept in memory with some of their surroundings."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from random import Random
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from signspot.geometry.contours import from_box, from_quads, heights, lengths, midline
from signspot.geometry.pictures import unbend
from signspot.geometry.rails import CROP_HEIGHT
from signspot_training.augmentation.framing import CONTEXT
from signspot_training.config import Source
from signspot_training.datasets import Scene, WordCrop, holds_words, read_scenes, read_words
from signspot_training.datasets.image_files import load_pixels
from signspot_training.datasets.label_contours import contours_of

T = TypeVar("T")

MAX_ASPECTS = {96: 4.0, 192: 8.0, 384: math.inf}
SHORT_ASPECT = 2.4
MIN_HEIGHT = 5
BOXED_VIEWS = 3


class Word(NamedTuple):
    pixels: np.ndarray
    text: str
    aspect: float
    pose_odds: float  # 0 where the crop already shows the word as it stands in the photo
    sharpness: float  # 0 for a word of few pixels, 1 for a rendered one


def width_for(aspect: float) -> int:
    return next(width for width, most in MAX_ASPECTS.items() if aspect <= most)


def suits(word: Word, width: int) -> bool:
    """Short words are stored 96 wide, and also serve the width 64."""
    if width == 64:
        return word.aspect <= SHORT_ASPECT and len(word.text) < (8 if word.pose_odds else 4)
    return width_for(word.aspect) == width


def stored_size(width: int) -> tuple[int, int]:
    return round(width * (1 + 2 * CONTEXT)), round(CROP_HEIGHT * (1 + 2 * CONTEXT))


def aspect_of(contour: np.ndarray) -> float:
    return float(lengths(contour) / max(heights(contour), 1))


def cut(image: np.ndarray, contour: np.ndarray, text: str, pose_odds: float, height: float) -> Word:
    aspect = max(aspect_of(contour), 0.2)
    pixels = unbend(image, contour[None], *stored_size(width_for(aspect)), CONTEXT)[0]
    return Word(pixels, text, aspect, pose_odds, float(np.clip((height - 12) / 40, 0, 0.7)))


def whole_word(crop: WordCrop, image: np.ndarray) -> np.ndarray:
    return from_box(0, 0, image.shape[1], image.shape[0]) if crop.quad is None else from_quads(crop.quad)


def plain_crop(image: np.ndarray, contour: np.ndarray, margin: float = 0) -> np.ndarray:
    """The word as a recognizer meets it outside training."""
    return unbend(image, contour[None], width_for(aspect_of(contour)), CROP_HEIGHT, margin)[0]


def _from_crop(crop: WordCrop) -> list[Word]:
    image = load_pixels(crop.image)
    contour = whole_word(crop, image)
    return [cut(image, contour, crop.text, 0.12, float(heights(contour)))]


def _is_curved(contour: np.ndarray) -> bool:
    middle = midline(contour)
    return bool(np.linalg.norm(middle[7:9].mean(0) - middle[::15].mean(0)) > 0.2 * heights(contour))


def _boxed(rng: Random, contour: np.ndarray) -> np.ndarray:
    """The box that a person would draw around the word, in a photo taken at a slightly different angle."""
    chord = contour[15] + contour[16] - contour[0] - contour[31]
    own = math.atan2(chord[1], chord[0])
    angle = own - float(np.clip(own, -0.5, 0.5)) + rng.gauss(0, 0.14)
    turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]], np.float32)
    level = contour @ turn.T
    return from_box(*level.min(0), *level.max(0)) @ turn


def blank_boxes(rng: Random, image: np.ndarray, contours: np.ndarray) -> Iterator[np.ndarray]:
    for _ in range(4):
        height = rng.uniform(10, 80)
        size = np.array([height * rng.uniform(0.6, 6), height])
        low = (image.shape[1::-1] - size) * (rng.random(), rng.random())
        if (low > 0).all() and ((contours.min(1) > low + 1.2 * size) | (contours.max(1) < low - 0.2 * size)).any(
            1
        ).all():
            yield from_box(*low, *(low + size))


def _from_scene(scene: Scene, fully_labelled: bool) -> list[Word]:
    """Each word straightened, curved ones also in their boxes, and a few places without text."""
    image, contours, rng = scene.pixels(), contours_of(scene.words), Random(scene.image.name)
    words = []
    for label, contour, height in zip(scene.words, contours, heights(contours).tolist(), strict=True):
        if label.text and height >= MIN_HEIGHT:
            words.append(cut(image, contour, label.text, 0.2, height))
            boxes = [_boxed(rng, contour) for _ in range(BOXED_VIEWS if _is_curved(contour) else 0)]
            words += [cut(image, box, label.text, 0, height * height / float(heights(box))) for box in boxes]
    if fully_labelled:
        words += [cut(image, box, "", 0, 30) for box in blank_boxes(rng, image, contours)]
    return words


def cut_source(source: Source, from_crop: Callable[[WordCrop], list[T]], from_scene: Callable[..., list[T]]) -> list[T]:
    with ProcessPoolExecutor(None, get_context("fork"), cv2.setNumThreads, (0,)) as pool:
        if holds_words(source.path):
            groups = pool.map(from_crop, source.kept(read_words(source.path)), chunksize=200)
        else:
            cut_scene = partial(from_scene, fully_labelled=source.trust == 1)
            groups = pool.map(cut_scene, source.kept(read_scenes(source.path)), chunksize=8)
        return [word for group in groups for word in group]


def load_words(source: Source) -> list[Word]:
    return cut_source(source, _from_crop, _from_scene)
