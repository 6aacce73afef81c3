"""Sets the ink of a strip: a line of phrases, with what lies between and beyond them, and where each letter stands."""

from __future__ import annotations

import math
from dataclasses import replace
from enum import IntEnum
from functools import partial
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from signspot.geometry.rails import CROP_HEIGHT
from signspot_training.synthesis.faces import EM, Face
from signspot_training.synthesis.phrases import phrase
from signspot_training.synthesis.typesetter import Style, Typesetter, scaled
from signspot_training.synthesis.unreadable import LATIN_TWINS, MIRRORED, UPSIDE_DOWN, as_seen

ROWS, BASELINE = 80, 58  # of the ink, which keeps the size of the type until it is framed
CAPITAL = round(0.68 * EM)
LEAST_LEADER = 4  # fewer dots are an ellipsis, and are read


class Ground(IntEnum):
    """What a column of the strip shows."""

    OWN = 0
    OTHER_COLOURS = 1  # the next board, or a shaded cell
    CLUTTER = 2
    PLAIN = 3
    RULE = 4  # its own ground, with an upright line through it


class SetWord(NamedTuple):
    text: str
    edges: list[tuple[float, float]]  # each letter's left and right


class Strip(NamedTuple):
    ink: np.ndarray  # (ROWS, width)
    grounds: np.ndarray  # (width,)
    words: list[SetWord]
    top: int  # the rows of the ink that the letters span
    bottom: int
    fill: float  # the share of the strip's height that they are to take


class _Compositor:
    """Sets glyphs from left to right, until the line is full."""

    def __init__(self, rng: Random, length: int) -> None:
        self.rng, self.length = rng, length
        self.ink, self.grounds = np.zeros((ROWS, length), np.uint8), np.zeros(length, np.uint8)
        self.words: list[SetWord] = []
        self.pen, self.top, self.bottom = 0.0, BASELINE - CAPITAL, BASELINE

    def stamp(self, face: Face, letter: str, size: float = 1, drop: int = 0) -> tuple[int, int, int, int]:
        """Draws a glyph at the pen, and moves past it. Returns its left, top, right and bottom."""
        ink, left, top, advance = scaled(face.glyph(letter), size)
        left, top = round(self.pen) + left, BASELINE + top + drop
        right, bottom = left + ink.shape[1], top + ink.shape[0]
        if left < self.length and right > 0 and bottom > 0:
            patch = self.ink[max(top, 0) : bottom, max(left, 0) : right]
            np.maximum(patch, ink[max(-top, 0) : ROWS - top, max(-left, 0) : self.length - left], out=patch)
        self.pen += advance
        return left, top, right, bottom

    def word(self, style: Style, text: str, label: str, size: float) -> None:
        rng, seen, edges = self.rng, "", []
        for index, (letter, name) in enumerate(zip(text, label, strict=True)):
            if self.pen > self.length:
                break
            own, drop = size * (style.initial if index == 0 and letter.isalpha() else 1), 0
            if style.wobble:
                own, drop = own * (1 + style.wobble * rng.uniform(-1, 1)), round(style.wobble * rng.uniform(-20, 20))
            left, top, right, bottom = self.stamp(style.face, letter, own, drop)
            self.pen += size * style.spacing - (2.5 * rng.random() if rng.random() < 0.08 else 0)  # kerning
            if 0 <= left + right < 2 * self.length:
                seen += name
                edges.append((float(left), float(right)))
                self.top, self.bottom = min(self.top, top), max(self.bottom, bottom)
        if seen:
            self.words.append(SetWord(seen, edges))

    def leader(self, style: Style) -> None:
        mark = self.rng.choice("......--__=*")
        step = style.gap * self.rng.choice([0, 0, 0, 0.3, 1]) * (mark != "_")
        self.pen -= style.gap * self.rng.choice([0, 1])
        for _ in range(LEAST_LEADER + 1 + int(40 ** self.rng.random())):
            self.stamp(style.face, mark)
            self.pen += step
        self.pen += style.gap * self.rng.choice([0, 1])

    def rule(self) -> None:
        self.pen += 60 ** self.rng.random()
        self.cover(Ground.RULE, self.pen, self.pen + (thickness := self.rng.uniform(1.5, 5)))
        self.pen += thickness + 40 ** self.rng.random()

    def cover(self, ground: Ground, start: float, stop: float = math.inf) -> None:
        self.grounds[max(round(start), 0) : max(round(min(stop, self.length)), 0)] = ground


def _between_cells(line: _Compositor, style: Style, typesetter: Typesetter, ruled: bool) -> None:
    rng = line.rng
    kind = rng.random()
    if ruled:
        line.pen += rng.choice([-style.gap, 0, rng.uniform(0, 3 * EM)])
        line.rule()
    elif kind < 0.25:
        line.leader(style)
    elif kind < 0.33 and typesetter.others.pictograms:
        face, pictograms = rng.choice(typesetter.others.pictograms)
        line.stamp(face, rng.choice(pictograms), rng.uniform(0.9, 1.3))
        line.pen += rng.uniform(3, 20)
    else:
        gap = EM * 0.3 * 16 ** rng.random()
        if kind < 0.45:
            line.cover(rng.choice([Ground.OWN, Ground.OTHER_COLOURS]), line.pen + gap * rng.uniform(0, 0.8))
        line.pen += gap


def _set_phrase(line: _Compositor, style: Style, text: str, typesetter: Typesetter, ruled: bool, size: float) -> None:
    for number, cell in enumerate(text.split("\t")):
        if number:
            _between_cells(line, style, typesetter, ruled)
        for word in cell.split():
            line.word(style, word, typesetter.alphabet.spell(word), size)
            line.pen += size * style.gap * line.rng.uniform(0.92, 1.1)


def _set_other_script(line: _Compositor, style: Style, typesetter: Typesetter) -> None:
    face, words = typesetter.others.words(line.rng, line.rng.randint(1, 4))
    for word in words:
        line.word(replace(style, face=face), word, as_seen(word, LATIN_TWINS), 1)
        line.pen += style.gap


def _surround(line: _Compositor, printed: bool) -> None:
    """Ends the board or the picture, before the first word and after the last."""
    rng, first, last = line.rng, round(line.words[0].edges[0][0]), round(line.words[-1].edges[-1][1])
    for ink, grounds, end in (
        (line.ink, line.grounds, last),
        (line.ink[:, ::-1], line.grounds[::-1], line.length - first),
    ):
        if rng.random() < (0.12 if printed else 0.5):
            grounds[end + round(3 * 25 ** rng.random()) :] = rng.choice([Ground.CLUTTER, Ground.CLUTTER, Ground.PLAIN])
        elif rng.random() < 0.06 and 2 < end < line.length:  # past a picture's edge, its last column repeats
            ink[:, end:] = ink[:, end - rng.randint(0, 2), None]


def render_strip(rng: Random, typesetter: Typesetter, width: int, printed: bool) -> Strip:
    style, fill = typesetter.line_style(rng, printed), rng.triangular(0.48, 1.04, 0.78)
    text = typesetter.text(style, partial(phrase, rng))
    glyphs = [style.face.glyph(letter) for letter in set(text) - {" ", "\t"}]
    height = max(0, *(g.top + len(g.ink) for g in glyphs)) - min(-CAPITAL, *(g.top for g in glyphs))
    scale = fill * CROP_HEIGHT / height * math.exp(rng.triangular(-0.5, 0.5))
    line, ruled, size = _Compositor(rng, round(width / scale)), printed and rng.random() < 0.12, 1.0
    line.pen = rng.choice([rng.uniform(-EM, 0), rng.uniform(0, 8), rng.uniform(0, 2 * EM), rng.uniform(0, 4 * EM)])
    if ruled or rng.random() < 0.08:
        _between_cells(line, style, typesetter, ruled)
    empty = rng.random() < 0.025
    while line.pen < line.length and not empty:
        if typesetter.others.scripts and rng.random() < 0.025:
            _set_other_script(line, style, typesetter)
        else:
            _set_phrase(line, style, text, typesetter, ruled, size)
        if ruled or rng.random() < 0.3:
            _between_cells(line, style, typesetter, ruled)
        if rng.random() < 0.3 or line.pen >= line.length:
            break
        if rng.random() < 0.2:
            line.pen += style.spacing + 6
            style, size = typesetter.line_style(rng, printed), rng.choice([1, 1, rng.uniform(0.62, 1)])
            line.pen += 2 * max(style.spacing, 0)
        text = typesetter.text(style, partial(phrase, rng))
    if line.words:
        _surround(line, printed)
    elif rng.random() < 0.7:
        line.cover(Ground.CLUTTER, rng.uniform(-1, 0.5) * line.length)
    source = cv2.blur(line.ink, (2, 1)) if scale < 0.6 else line.ink
    strip = Strip(
        cv2.resize(source, (width, ROWS)),
        cv2.resize(line.grounds[None], (width, 1), interpolation=cv2.INTER_NEAREST)[0],
        [SetWord(text, [(left * scale, right * scale) for left, right in edges]) for text, edges in line.words],
        max(line.top, 0),
        min(line.bottom, ROWS),
        fill,
    )
    return _flipped(rng, strip) if typesetter.alphabet.has_unknown and rng.random() < 0.03 else strip


def _flipped(rng: Random, strip: Strip) -> Strip:
    flip, width = rng.choice([MIRRORED, UPSIDE_DOWN]), len(strip.grounds)
    words = [
        SetWord(as_seen(text[::-1], flip.twins), [(width - right, width - left) for left, right in edges[::-1]])
        for text, edges in strip.words[::-1]
    ]
    top, bottom = (strip.top, strip.bottom) if flip.rows > 0 else (ROWS - strip.bottom, ROWS - strip.top)
    return Strip(strip.ink[:: flip.rows, ::-1], strip.grounds[::-1], words, top, bottom, strip.fill)
