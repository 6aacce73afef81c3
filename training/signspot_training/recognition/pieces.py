"""Real text for the line reader: runs of words, cut out once at their natural width, and joined into strips."""

from __future__ import annotations

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from signspot.geometry.contours import directions, from_box, heights, padded
from signspot.geometry.pictures import unbend
from signspot.geometry.rails import CROP_HEIGHT
from signspot_training.config import Source
from signspot_training.datasets import Scene, WordCrop
from signspot_training.datasets.image_files import load_pixels
from signspot_training.datasets.label_contours import contours_of
from signspot_training.recognition.crops import MIN_HEIGHT, aspect_of, blank_boxes, cut_source, whole_word

TEXT_ROWS, ROWS_AROUND, COLUMNS_AROUND = 40, 16, 8  # any wider, and a piece would show words that its text lacks
WIDEST_GAP = 0.65  # in heights; a wider one may hold a dash that nobody labelled
LONGEST_RUN = 13  # in heights


class Piece(NamedTuple):
    pixels: np.ndarray
    text: str
    sharpness: float  # as a `Word`'s


def cut_piece(image: np.ndarray, contour: np.ndarray, text: str) -> Piece:
    columns = round(TEXT_ROWS * max(aspect_of(contour), 0.2))
    around = padded(contour[None], ROWS_AROUND / TEXT_ROWS, COLUMNS_AROUND / columns)
    pixels = unbend(image, around, columns + 2 * COLUMNS_AROUND, TEXT_ROWS + 2 * ROWS_AROUND)[0]
    return Piece(pixels, text, float(np.clip((heights(contour) - 14) / 40, 0, 0.6)))


def plain_strip(image: np.ndarray, contour: np.ndarray) -> np.ndarray:
    """The word as the line reader meets it outside training: at its natural width, with room around it."""
    strip = cut_piece(image, contour, "").pixels[(cut := (TEXT_ROWS + 2 * ROWS_AROUND - CROP_HEIGHT) // 2) : -cut]
    return np.pad(strip, ((0, 0), (0, -strip.shape[1] % CROP_HEIGHT), (0, 0)), "edge")


def runs_of_words(contours: np.ndarray, texts: list[str]) -> Iterator[tuple[np.ndarray, str]]:
    """Each word once, joined with those that closely follow it on a straight line."""
    free = np.ones(len(texts), bool)
    for first in np.argsort(contours[:, 0, 0]).tolist():
        if not free[first]:
            continue
        free[first] = False
        cos, sin = directions(contours[first])
        turn = np.array([[cos, sin], [-sin, cos]], np.float32)
        level = contours @ turn.T
        lows, highs = level.min(1), level.max(1)
        low, high, run = lows[first], highs[first], [first]
        while True:
            height, gaps = high[1] - low[1], lows[:, 0] - high[0]
            shared = np.minimum(highs[:, 1], high[1]) - np.maximum(lows[:, 1], low[1])
            fits = free & (shared > 0.62 * np.maximum(highs[:, 1] - lows[:, 1], height))
            fits &= (
                (gaps > -0.3 * height) & (gaps < WIDEST_GAP * height) & (highs[:, 0] - low[0] < LONGEST_RUN * height)
            )
            if not fits.any() or height > 1.5 * heights(contours[run]).max():
                break
            run.append(int(np.where(fits, gaps, np.inf).argmin()))
            free[run[-1]] = False
            low, high = np.minimum(low, lows[run[-1]]), np.maximum(high, highs[run[-1]])
        yield from_box(*low, *high) @ turn if run[1:] else contours[first], " ".join(texts[index] for index in run)


def _from_crop(crop: WordCrop) -> list[Piece]:
    image = load_pixels(crop.image)
    return [cut_piece(image, whole_word(crop, image), crop.text)]


def _from_scene(scene: Scene, fully_labelled: bool) -> list[Piece]:
    image, labels = scene.pixels(), [label for label in scene.words if label.text]
    runs = [
        (contour, text)
        for contour, text in runs_of_words(contours_of(labels), [label.text for label in labels])
        if heights(contour) >= MIN_HEIGHT and any(map(str.isalnum, text))  # a lone dash's box says nothing of its size
    ]
    if fully_labelled:
        runs += [(box, "") for box in blank_boxes(Random(scene.image.name), image, contours_of(scene.words))]
    return [cut_piece(image, contour, text) for contour, text in runs]


def load_pieces(source: Source) -> list[Piece]:
    return cut_source(source, _from_crop, _from_scene)


def join_pieces(rng: Random, pool: list[Piece], width: int) -> tuple[np.ndarray, list[tuple[Piece, float, float]]]:
    """A strip of pieces side by side, and where each one's text starts and stops."""
    strip, placed = np.empty((CROP_HEIGHT, width, 3), np.uint8), list[tuple[Piece, float, float]]()
    pen, usual_fill = 0, rng.uniform(0.62, 0.98)
    for _ in range(width // CROP_HEIGHT):
        piece = rng.choice(pool)
        rows = min(round(TEXT_ROWS / (usual_fill * rng.uniform(0.9, 1.1))), len(piece.pixels))
        top = round((len(piece.pixels) - rows) / 2 + (rows - TEXT_ROWS) * rng.uniform(-0.3, 0.3))
        before, after = (rng.randint(COLUMNS_AROUND // 2, COLUMNS_AROUND) for _ in range(2))
        length = piece.pixels.shape[1] - 2 * COLUMNS_AROUND
        pixels = piece.pixels[max(top, 0) : top + rows, COLUMNS_AROUND - before : COLUMNS_AROUND + length + after]
        gap, natural = rng.choice([0, 0, rng.randint(0, CROP_HEIGHT)]), pixels.shape[1] * CROP_HEIGHT / rows
        columns = min(round(natural * math.exp(rng.triangular(-0.4, 0.45))), width - pen - gap)
        if columns < max(0.62 * natural, 4):
            continue
        start, scale = pen + gap, columns / pixels.shape[1]
        strip[:, start : start + columns] = cv2.resize(pixels, (columns, CROP_HEIGHT))
        _continue(rng, strip[:, pen:start], strip[:, start])
        pen = start + columns
        placed.append((piece, start + before * scale, pen - after * scale))
    _continue(rng, strip[:, pen:], strip[:, pen - 1] if pen else np.zeros((1, 3), np.uint8))
    return strip, placed


def _continue(rng: Random, gap: np.ndarray, column: np.ndarray) -> None:
    if gap.size:
        gap[:] = cv2.resize(
            column[:, None] if rng.random() < 0.4 else column[None, :1], gap.shape[1::-1], None, 0, 0, 0
        )
