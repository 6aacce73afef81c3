"""Sets texts in type: white ink on black, with the box of every word."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from signspot.recognition.alphabet import Alphabet
from signspot_training.config import Rendering
from signspot_training.synthesis.faces import EM, Face, Glyph, find_faces
from signspot_training.synthesis.texts import Vocabulary

X_HEIGHT = EM // 2  # no word's box is lower, or a dash would fill its crop
ATTEMPTS = 200
# Most real signs are set in a few plain families.
COMMON_FAMILIES = {"Liberation", "Arimo", "Nimbus", "Anton", "Oswald", "Montserrat", "Roboto", "Jost", "URW", "Open"}


@dataclass(frozen=True)
class Style:
    face: Face
    vocabulary: Vocabulary
    case: Callable[[str], str]
    spacing: float
    gap: float  # between words
    wobble: float = 0  # each letter's own change of size and place
    initial: float = 1  # size of a word's first letter


def _scaled(glyph: Glyph, scale: float) -> Glyph:
    if scale == 1 or min(glyph.ink.shape) < 2:
        return glyph
    ink = cv2.resize(glyph.ink, None, fx=scale, fy=scale)
    return Glyph(ink, round(glyph.left * scale), round(glyph.top * scale), glyph.advance * scale)


def set_line(rng: Random, style: Style, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Returns the ink, cut to its extent, and each word's box (left, top, right, bottom) in it."""
    pen, placed, boxes = 0.0, [], []
    for word in words:
        left, top, right, bottom = round(pen) + EM, -X_HEIGHT, round(pen) + 1, 0
        for index, letter in enumerate(word):
            scale = (style.initial if index == 0 else 1) * (1 + style.wobble * rng.uniform(-1, 1))
            ink, dx, y, advance = _scaled(style.face.glyph(letter), scale)
            if ink.size:
                x, y = round(pen) + dx, y + round(style.wobble * rng.uniform(-20, 20))
                placed.append((ink, x, y))
                left, top = min(left, x), min(top, y)
                right, bottom = max(right, x + ink.shape[1]), max(bottom, y + ink.shape[0])
            pen += max(advance + style.spacing, 2)
        boxes.append((min(left, right - 1), top, right, bottom))
        pen += style.gap + 2 * max(style.spacing, 0)
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    left, top = min(lefts), min(tops)
    line = np.zeros((max(bottoms) - top, max(rights) - left), np.uint8)
    for ink, x, y in placed:
        patch = line[y - top : y - top + ink.shape[0], x - left : x - left + ink.shape[1]]
        np.maximum(patch, ink, out=patch)
    return line, np.array(boxes, np.float32) - (left, top, left, top)


class Typesetter:
    def __init__(self, rendering: Rendering, alphabet: Alphabet) -> None:
        self._alphabet = alphabet
        faces = find_faces(rendering.fonts)
        self._shares = [language.share for language in rendering.languages.values()]
        self._languages = []
        for name, language in rendering.languages.items():
            vocabulary = Vocabulary(name, language, alphabet)
            needed = {letter for word in vocabulary.words[:300] for letter in word if letter.isalpha()}
            able = [face for face in faces if needed <= face.letters]
            if not able:
                raise ValueError(f"no font in rendering.fonts has the letters of the language {name}")
            sizes = Counter(face.family for face in able)
            odds = (sizes[face.family] ** -0.7 * (3 if face.family in COMMON_FAMILIES else 1) for face in able)
            self._languages.append((vocabulary, able, list(itertools.accumulate(odds))))

    def style(self, rng: Random, plain: bool = False) -> Style:
        """`plain` is the style of running text."""
        vocabulary, faces, odds = rng.choices(self._languages, self._shares)[0]
        face = rng.choices(faces, cum_weights=odds)[0]
        cases: list[Callable[[str], str]] = [str.upper, str.capitalize, str]
        case = str.upper if face.capitals_only else rng.choices(cases, (2, 1, 7) if plain else (52, 25, 23))[0]
        if plain:
            return Style(face, vocabulary, case, rng.choice([0, 0, rng.uniform(-1, 2)]), rng.uniform(9, 20))
        spacing = rng.choice([0, 0, 0, rng.uniform(-3, 0), rng.uniform(0, 4), min(rng.expovariate(0.17), 30)])
        wobble = rng.uniform(0.03, 0.18) if rng.random() < 0.04 else 0
        initial = rng.uniform(1.15, 1.6) if case is not str and rng.random() < 0.06 else 1
        return Style(face, vocabulary, case, spacing, rng.uniform(9, 22), wobble, initial)

    def text(self, style: Style, draw: Callable[[Vocabulary], str]) -> str:
        """Draws texts until one can be both set in the style's font and spelt by the recognizers."""
        for _ in range(ATTEMPTS):
            text = style.case(draw(style.vocabulary)).strip()
            if text and style.face.letters.issuperset(text) and self._alphabet.can_write(text):
                return text
        return "0"
