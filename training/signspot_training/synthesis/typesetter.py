"""Sets texts in type: white ink on black, with the box of every word."""

from __future__ import annotations

import itertools
import string
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from signspot.recognition.alphabet import Alphabet
from signspot_training.config import Rendering
from signspot_training.synthesis.faces import EM, Face, Glyph, find_faces, font_files
from signspot_training.synthesis.texts import ETH, Vocabulary
from signspot_training.synthesis.unreadable import OtherScripts

X_HEIGHT = EM // 2  # no word's box is lower, or a dash would fill its crop
ATTEMPTS = 200
# Most real signs are set in a few plain families.
COMMON_FAMILIES = {"Liberation", "Arimo", "Nimbus", "Anton", "Oswald", "Montserrat", "Roboto", "Jost", "URW", "Open"}
OFFICE_FAMILIES = {"Liberation", "Tinos", "Arimo", "TeX"}  # like Times and Arial
DOTTED_FAMILIES = {"Doto", "VT323", "DotGothic16"}  # already made of dots, which a second grid would garble
DOTS_TO_THE_EM = (9, 10, 11, 14, 16, 22)  # the first three have no room for stacked accents
CAPITAL_MU = "µ".upper()  # which looks like M


@dataclass(frozen=True)
class Style:
    face: Face
    vocabulary: Vocabulary
    case: Callable[[str], str]
    spacing: float
    gap: float  # between words
    wobble: float = 0  # each letter's own change of size and place
    initial: float = 1  # size of a word's first letter


def scaled(glyph: Glyph, scale: float) -> Glyph:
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
            ink, dx, y, advance = scaled(style.face.glyph(letter), scale)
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


class _Choice:
    """The faces that can set a language. Large families do not crowd out small ones."""

    def __init__(self, faces: list[Face], liking: Callable[[Face], float]) -> None:
        sizes = Counter(face.family for face in faces)
        self._faces = faces
        odds = (sizes[face.family] ** -0.7 * (0.5 if face.slanted else 1) * liking(face) for face in faces)
        self._odds = list(itertools.accumulate(odds))

    def draw(self, rng: Random) -> Face:
        return rng.choices(self._faces, cum_weights=self._odds)[0]


class _Language(NamedTuple):
    vocabulary: Vocabulary
    signs: _Choice
    documents: _Choice
    receipts: _Choice


class Typesetter:
    def __init__(self, rendering: Rendering, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.others = OtherScripts(rendering.other_fonts if alphabet.has_unknown else [], alphabet)
        faces, for_print = find_faces(rendering.fonts + rendering.print_fonts), set(font_files(rendering.print_fonts))
        self._shares = [language.share for language in rendering.languages.values()]
        self._languages = []
        for name, language in rendering.languages.items():
            vocabulary = Vocabulary(name, language, alphabet)
            needed = {letter for word in vocabulary.words[:300] for letter in word if letter.isalpha()}
            able = [face for face in faces if needed <= face.letters]
            if not able:
                raise ValueError(f"no font in rendering.fonts has the letters of the language {name}")
            plain = [face for face in able if face.path in for_print] or able
            signs = _Choice(able, lambda face: 3 if face.family in COMMON_FAMILIES else 1)
            documents = _Choice(
                plain, lambda face: (5 if face.family in OFFICE_FAMILIES else 1) * (1 + 2 * face.regular)
            )
            receipts = _Choice(plain, lambda face: (6 if face.monospaced else 1) * (1 if face.regular else 0.15))
            self._languages.append(_Language(vocabulary, signs, documents, receipts))

    def style(self, rng: Random, plain: bool = False) -> Style:
        """`plain` is the style of running text."""
        language = rng.choices(self._languages, self._shares)[0]
        vocabulary, face = language.vocabulary, language.signs.draw(rng)
        cases: list[Callable[[str], str]] = [str.upper, str.capitalize, str]
        case = str.upper if face.capitals_only else rng.choices(cases, (2, 1, 7) if plain else (52, 25, 23))[0]
        if plain:
            return Style(face, vocabulary, case, rng.choice([0, 0, rng.uniform(-1, 2)]), rng.uniform(9, 20))
        spacing = rng.choice([0, 0, 0, rng.uniform(-3, 0), rng.uniform(0, 4), min(rng.expovariate(0.17), 30)])
        wobble = rng.uniform(0.03, 0.18) if rng.random() < 0.04 else 0
        initial = rng.uniform(1.15, 1.6) if case is not str and rng.random() < 0.06 else 1
        return Style(face, vocabulary, case, spacing, rng.uniform(9, 22), wobble, initial)

    def line_style(self, rng: Random, printed: bool) -> Style:
        """A style for phrases, which come in their own case, with the spaces that the face itself has."""
        language = rng.choices(self._languages, self._shares)[0]
        receipt = printed and rng.random() < (0.1 if language.vocabulary.vietnamese else 0.35)
        face = (language.receipts if receipt else language.documents if printed else language.signs).draw(rng)
        upper = face.capitals_only or rng.random() < (0.45 if receipt else 0.15 if printed else 0.5)
        if rng.random() < (0.6 if receipt else 0.015) and face.family not in DOTTED_FAMILIES:
            face = face.dotted(rng.choice(DOTS_TO_THE_EM[3 * language.vocabulary.vietnamese :]), rng.random() < 0.4)
        case = str.upper if upper else string.capwords if not printed and rng.random() < 0.25 else str
        spacing = rng.choice([0, 0, 0, rng.uniform(-1.5, 1.5), rng.uniform(-1, 2) if printed else rng.uniform(-2.5, 5)])
        space = max(face.glyph(" ").advance, 0.2 * EM) * rng.choice([1, 1, 1, rng.uniform(0.8, 1), rng.uniform(1, 2.2)])
        if rng.random() < (0.02 if printed else 0.06) * (1 + upper):
            spacing = rng.uniform(5, 0.9 * EM)
        wobble = rng.uniform(0.03, 0.14) if not printed and rng.random() < 0.03 else 0
        initial = rng.uniform(1.1, 1.35) if upper and rng.random() < 0.04 else 1
        return Style(
            face, language.vocabulary, case, spacing, space + max(spacing, 0) * rng.uniform(0.7, 1.3), wobble, initial
        )

    def text(self, style: Style, draw: Callable[[Vocabulary], str]) -> str:
        """Draws texts until one can be both set in the style's font and spelt by the recognizers."""
        for _ in range(ATTEMPTS):
            text = style.case(draw(style.vocabulary)).strip().replace(CAPITAL_MU, "µ")
            letters = text.replace("\t", "")
            spelt = self.alphabet.has_unknown or self.alphabet.can_write(letters)
            if text and spelt and ETH not in text and style.face.letters.issuperset(letters):
                return text
        return "0"
