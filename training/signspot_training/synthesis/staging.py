"""Renders signs and pages for the detector."""

from __future__ import annotations

import math
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from signspot.geometry.contours import from_box, no_contours
from signspot_training.augmentation.reframing import random_view, warp
from signspot_training.synthesis.backgrounds import Backgrounds
from signspot_training.synthesis.pages import Compositor, Line, Page, run_of_words, set_words, words_of
from signspot_training.synthesis.texts import Vocabulary
from signspot_training.synthesis.typesetter import Style, Typesetter, set_line
from signspot_training.synthesis.wear import stamp, worn

BORDER = 24  # of a block, around its text
STAMPED_WORDS = 12  # a stamp goes only on a page with more
STAMP_COLOURS = ((200, 20, 20), (200, 20, 20), (20, 40, 190), (110, 30, 160))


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
            ink, contours = self._block(rng, rng.randint(1, 4), rng.randint(1, 4))
            scale = min(math.exp(rng.uniform(-1.4, 1.3)), 1.05 * self._size / ink.shape[1])
            if rng.random() < 0.35 and ink.shape[0] < 160 and ink.shape[1] < 900:
                ink, contours = bend(rng, ink, contours)
            target = np.array([rng.uniform(0.15, 0.85) for _ in range(2)]) * self._size
            view = random_view(rng, np.array(ink.shape[::-1]) / 2, scale, target)
            board = self._covered(ink, view)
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
        """A document, or a scrap of one that may fill the frame or have no margin, on paper or a screen."""
        if rng.random() < 0.65:
            scale = math.exp(rng.uniform(-1.5, -0.1))
            width, height = (self._size / scale * rng.uniform(least, 1) for least in (0.6, 0.4))
            page, margin = Compositor(rng, self._typesetter, width, height).document(), rng.randint(10, 120)
        else:
            page, margin = Compositor(rng, self._typesetter, 0, 0).scrap(), rng.choice([0, 3, rng.randint(5, 70)])
            scale = math.exp(rng.uniform(-1.1, 0.7) if rng.random() < 0.75 else rng.uniform(0.7, 1.8))
        ink, contours = page.drawn((margin, margin))
        scale = min(scale, max(self._size / max(ink.shape), 0.25))
        view = self._page_view(rng, np.array(ink.shape[::-1]), scale)
        sheet = self._covered(ink, view)
        ink, contours = warp(ink, contours, view, scale, self._size)
        image = self._paper(rng)
        ground = image[0, 0].astype(float)
        if len(contours) > STAMPED_WORDS and rng.random() < 0.14:
            self._stamp(rng, image, contours[rng.randrange(len(contours))].mean(0), scale)
        ink = worn(rng, ink) if scale > 0.3 and rng.random() < 0.3 else ink
        _paint(image, ink, _colour(rng, -30, 70) if ground.mean() > 150 else _contrasting(rng, ground))
        if rng.random() < 0.7:  # the reader pads a picture with black
            around = self._backgrounds.patch(rng, self._size, self._size, 0.6) * (rng.random() < 0.25)
            image = cv2.copyTo(image, sheet, around)
        return image, contours

    def _page_view(self, rng: Random, size: np.ndarray, scale: float) -> np.ndarray:
        if rng.random() < 0.4:  # square in the corner, as the reader lays a scan
            return np.diag([scale, scale, 1])
        target = np.array([rng.uniform(0.45, 0.55) for _ in range(2)]) * self._size
        return random_view(rng, size / 2, scale, target, 0.25)

    def _covered(self, ink: np.ndarray, view: np.ndarray) -> np.ndarray:
        """The part of the picture on which `view` lays this ink's rectangle."""
        rim = cv2.perspectiveTransform(from_box(0, 0, *ink.shape[::-1])[None, [0, 15, 16, 31]], view)
        return cv2.fillConvexPoly(np.zeros((self._size,) * 2, np.uint8), rim.astype(np.int32), (255,), cv2.LINE_AA)

    def _stamp(self, rng: Random, image: np.ndarray, place: np.ndarray, scale: float) -> None:
        """Its lettering has no label: the words to find are those that it crosses."""
        style = replace(self._typesetter.line_style(rng, printed=True), case=str.upper)
        ink = stamp(rng, set_line(rng, style, words_of(rng, self._typesetter, style, "word"))[0])
        scale *= rng.uniform(1.2, 2.2)
        turn = cv2.getRotationMatrix2D((len(ink) / 2,) * 2, rng.choice([-1, 1]) * rng.uniform(10, 40), scale)
        turn[:, 2] = turn[:, 2] + place - len(ink) / 2
        colour = np.array(rng.choice(STAMP_COLOURS)) + _colour(rng, 0, 40)
        _paint(image, cv2.warpAffine(ink, turn, image.shape[:2]), colour)

    def _paper(self, rng: Random) -> np.ndarray:
        grain = self._backgrounds.patch(rng, self._size, self._size, 0.6)
        colour = _colour(rng, 215, 300) if rng.random() < 0.7 else _colour(rng)
        return cv2.add(cv2.convertScaleAbs(grain, alpha=rng.choice([0, 0, 0.06])), (*colour.tolist(), 0))  # type: ignore[call-overload]

    def _words(self, rng: Random, style: Style, most: int) -> list[str]:
        def long_word(vocabulary: Vocabulary) -> str:
            return vocabulary.long_text(rng, rng.randint(15, 50)).replace(" ", "")

        kind, count = rng.random(), rng.randint(max(most - 2, 1), most)
        if kind < 0.18:
            return words_of(rng, self._typesetter, style, rng.choice(["contact", "address", "phrase"]))[:9]
        if kind < 0.24:
            words = [self._typesetter.text(style, long_word), *run_of_words(rng, self._typesetter, style, count // 3)]
            return rng.sample(words, len(words))
        return run_of_words(rng, self._typesetter, style, count)

    def _block(self, rng: Random, lines: int, words: int) -> tuple[np.ndarray, np.ndarray]:
        """Lines of a sign, one under another: the ink and the words' contours."""
        style, leading, rows = self._typesetter.style(rng), rng.randint(3, 24), []
        for _ in range(lines):
            if rng.random() < 0.5:
                style = self._typesetter.style(rng)
            ink, boxes, _ = set_words(rng, style, self._words(rng, style, words))
            if rng.random() < 0.6:
                stretch = rng.uniform(0.55, 1.5) * np.array([rng.uniform(0.6, 1.2), 1])
                size = np.ceil(stretch * ink.shape[::-1]).astype(int)
                ink, boxes = cv2.resize(ink, size.tolist()), boxes * np.tile(size / ink.shape[::-1], 2)
            rows.append(Line(ink, boxes, 0))
        page, top, centring = Page(), 0, rng.choice([0, 0.5, 0.5])
        for line in rows:
            page.write(line, -centring * line.width, top)
            top += len(line.ink) + leading
        return page.drawn((rng.choice([BORDER, BORDER, rng.randint(2, 60)]), BORDER))
