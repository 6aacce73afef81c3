"""Renders signs and pages for the detector."""

from __future__ import annotations

import math
from random import Random

import cv2
import numpy as np

from signspot.geometry.contours import from_box, from_quads, no_contours
from signspot_training.augmentation.views import random_view, warp
from signspot_training.synthesis.backgrounds import Backgrounds
from signspot_training.synthesis.texts import Vocabulary
from signspot_training.synthesis.typesetter import Style, Typesetter, set_line

BORDER = 24  # of a block, around its text
LABEL_MARGIN = 2


def _paint(image: np.ndarray, ink: np.ndarray, colour: np.ndarray) -> None:
    x, y, width, height = cv2.boundingRect(ink)
    if width:
        cover, patch = ink[y : y + height, x : x + width] / np.float32(255), image[y : y + height, x : x + width]
        patch[:] = cv2.blendLinear(cv2.add(np.zeros_like(patch), (*colour.tolist(), 0)), patch, cover, 1 - cover)  # type: ignore[call-overload]


def _colour(rng: Random, low: int = 0, high: int = 255) -> np.ndarray:
    return np.array([rng.randint(low, high) for _ in range(3)], float).clip(0, 255)


def _contrasting(rng: Random, ground: np.ndarray) -> np.ndarray:
    while abs((colour := _colour(rng, -90, 345)).mean() - ground.mean()) < 55:
        pass
    return colour


def bend(rng: Random, ink: np.ndarray, contours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lays a block along an arc."""
    middle = np.array(ink.shape[::-1]) / 2
    side = rng.choice([-1, 1, 1])
    radius = side * max(ink.shape[1] / rng.uniform(0.6, 3.4), 1.1 * ink.shape[0])

    def on_arc(points: np.ndarray) -> np.ndarray:
        angle, reach = (points[..., 0] - middle[0]) / radius, radius - points[..., 1] + middle[1]
        return np.stack([reach * np.sin(angle), -reach * np.cos(angle)], -1)

    outline = on_arc(from_box(0, 0, *ink.shape[::-1]))
    x, y = np.meshgrid(*(np.arange(values.min(), values.max(), dtype=np.float32) for values in outline.T))
    columns = np.arctan2(side * x, -side * y) * radius + middle[0]
    rows = radius - side * np.hypot(x, y) + middle[1]
    bent = cv2.remap(ink, columns.astype(np.float32), rows.astype(np.float32), cv2.INTER_LINEAR)
    return bent, (on_arc(contours) - outline.min(0)).astype(np.float32)


class SceneRenderer:
    def __init__(self, typesetter: Typesetter, backgrounds: Backgrounds, size: int) -> None:
        self._typesetter, self._backgrounds, self._size = typesetter, backgrounds, size

    def signs(self, rng: Random) -> tuple[np.ndarray, np.ndarray]:
        """A few blocks of mixed lettering on a photo. Returns the picture and the words' contours."""
        image = self._paper(rng) if rng.random() < 0.12 else self._backgrounds.patch(rng, self._size, self._size, 0.6)
        taken, found = np.zeros(image.shape[:2], np.uint8), [no_contours()]
        for _ in range(rng.randint(1, 5)):
            ink, contours = self._block(rng, rng.randint(1, 4), rng.randint(1, 4), plain=False)
            scale = min(math.exp(rng.uniform(-1.4, 1.3)), 1.05 * self._size / ink.shape[1])
            if rng.random() < 0.35 and ink.shape[0] < 160 and ink.shape[1] < 900:
                ink, contours = bend(rng, ink, contours)
            target = np.array([rng.uniform(0.15, 0.85) for _ in range(2)]) * self._size
            view = random_view(rng, np.array(ink.shape[::-1]) / 2, scale, target)
            rim = cv2.perspectiveTransform(from_box(0, 0, *ink.shape[::-1])[None, [0, 15, 16, 31]], view)
            board = cv2.fillConvexPoly(np.zeros_like(taken), rim.astype(np.int32), (255,), cv2.LINE_AA)
            if not board.any() or cv2.bitwise_and(board, taken).any():
                continue
            taken[board > 0] = 255
            ink, contours = warp(ink, contours, view, scale, self._size)
            if rng.random() < 0.7:
                _paint(image, cv2.convertScaleAbs(board, alpha=rng.uniform(0.8, 1)), _colour(rng))
            colour = _contrasting(rng, np.array(cv2.mean(image, board)[:3]))
            if scale > 0.6 and rng.random() < 0.3:
                _paint(image, cv2.dilate(ink, np.ones((int(1 + 3 * scale),) * 2)), _contrasting(rng, colour))
            _paint(image, ink, colour)
            found.append(contours)
        return image, np.concatenate(found)

    def page(self, rng: Random) -> tuple[np.ndarray, np.ndarray]:
        """Running text on paper or a screen."""
        image, scale = self._paper(rng), math.exp(rng.uniform(-1.45, 0))
        fit = self._size / scale
        lines, words = (rng.randint(1, max(1, min(int(fit / pitch), most))) for pitch, most in ((45, 18), (130, 9)))
        ink, contours = self._block(rng, lines, words, plain=True)
        if rng.random() < 0.6:
            scale = min(scale, self._size / ink.shape[1])
        target = np.array([rng.uniform(0.45, 0.55) for _ in range(2)]) * self._size
        view = random_view(rng, np.array(ink.shape[::-1]) / 2, scale, target, 0.2)
        ink, contours = warp(ink, contours, view, scale, self._size)
        ground = image[0, 0].astype(float)
        _paint(image, ink, _colour(rng, 0, 70) if ground.mean() > 150 else _contrasting(rng, ground))
        return image, contours

    def _paper(self, rng: Random) -> np.ndarray:
        grain = self._backgrounds.patch(rng, self._size, self._size, 0.6)
        colour = _colour(rng, 215, 275) if rng.random() < 0.7 else _colour(rng)
        return cv2.add(cv2.convertScaleAbs(grain, alpha=rng.choice([0, 0, 0.06])), (*colour.tolist(), 0))  # type: ignore[call-overload]

    def _words(self, rng: Random, style: Style, most: int) -> list[str]:
        def token(vocabulary: Vocabulary) -> str:
            return vocabulary.token(rng).strip("-")

        def long_word(vocabulary: Vocabulary) -> str:
            return vocabulary.long_text(rng, rng.randint(15, 50)).replace(" ", "")

        count = rng.randint(max(most - 2, 1), most)
        if rng.random() < 0.07:
            draws = [long_word, *[token] * (count // 3)]
            return [self._typesetter.text(style, draw) for draw in rng.sample(draws, len(draws))]
        return [self._typesetter.text(style, token) for _ in range(count)]

    def _block(self, rng: Random, lines: int, words: int, plain: bool) -> tuple[np.ndarray, np.ndarray]:
        """Lines of text, one under another: the ink and the words' contours."""
        style, leading, rows = self._typesetter.style(rng, plain), rng.randint(3, 24), []
        for _ in range(lines):
            if not plain and rng.random() < 0.5:
                style = self._typesetter.style(rng)
            line, boxes = set_line(rng, style, self._words(rng, style, words))
            if not plain and rng.random() < 0.6:
                stretch = rng.uniform(0.55, 1.5) * np.array([rng.uniform(0.6, 1.2), 1])
                size = np.ceil(stretch * line.shape[::-1]).astype(int)
                line, boxes = cv2.resize(line, size.tolist()), boxes * np.tile(size / line.shape[::-1], 2)
            rows.append((line, boxes + LABEL_MARGIN * np.array([-1, -1, 1, 1])))
        width = max(line.shape[1] for line, _ in rows)
        height = sum(len(line) + leading for line, _ in rows) - leading
        ink = np.zeros((height + 2 * BORDER, width + 2 * BORDER), np.uint8)
        top, centring, quads = BORDER, rng.choice([0, 0.5]), []
        for line, boxes in rows:
            left = BORDER + int((width - line.shape[1]) * centring)
            ink[top : top + line.shape[0], left : left + line.shape[1]] = line
            quads.append(boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2) + np.array([left, top]))
            top += len(line) + leading
        return ink, from_quads(np.concatenate(quads))
