"""Fonts, with each glyph drawn once, so that a word costs a few array copies and letter spacing is free."""

from __future__ import annotations

import copy
import string
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

EM = 44  # pixels
FONT_SUFFIXES = {".ttf", ".otf"}


class Glyph(NamedTuple):
    ink: np.ndarray
    left: int  # from the pen
    top: int  # from the baseline
    advance: float


class Face:
    def __init__(self, path: Path) -> None:
        self.path = path
        with TTFont(path, lazy=True) as tables:
            # A glyph that the font lacks would be drawn as a box, under a label that names a letter.
            self.letters = frozenset(map(chr, tables.getBestCmap() or {}))
        self._font = ImageFont.truetype(path, EM, layout_engine=ImageFont.Layout.BASIC)
        self._glyphs: dict[str, Glyph] = {}
        self._dot = np.ones((1, 1), np.uint8)  # what each pixel of the font is printed as
        self._dotted: dict[tuple[int, bool], Face] = {}
        self.slanted = any(name in str(self._font.getname()[1]) for name in ("Italic", "Oblique"))
        self.regular = self._font.getname()[1] in ("Regular", "Book")
        self.monospaced = self._font.getlength("i") == self._font.getlength("W")
        self.family = (self._font.getname()[0] or path.stem).split()[0]
        # Its small letters are capitals too, if they are as tall and have no tails.
        tail = self.glyph("p").top + len(self.glyph("p").ink)
        self.capitals_only = self.glyph("x").top <= 0.85 * self.glyph("H").top and tail < EM / 16

    def glyph(self, letter: str) -> Glyph:
        if letter not in self._glyphs:
            em, cell = round(self._font.size), len(self._dot)
            canvas = Image.new("L", (4 * em, 3 * em))
            pen = ImageDraw.Draw(canvas)
            pen.fontmode = "L" if cell == 1 else "1"
            pen.text((em, 2 * em), letter, 255, self._font, anchor="ls")
            ink = np.asarray(canvas)
            x, y, width, height = cv2.boundingRect(ink)
            cut = ink[y : y + height, x : x + width]
            cut = cut.copy() if cell == 1 else np.kron(cut > 0, self._dot)
            advance = self._font.getlength(letter, pen.fontmode)
            self._glyphs[letter] = Glyph(cut, (x - em) * cell, (y - 2 * em) * cell, advance * cell)
        return self._glyphs[letter]

    def dotted(self, dots: int, apart: bool) -> Face:
        """As a printer with so many dots to the em prints it: pins leave them `apart`, and heat joins them."""
        if (dots, apart) not in self._dotted:
            face, cell = copy.copy(self), round(EM / dots)
            face._font, face._glyphs = self._font.font_variant(size=dots, layout_engine=ImageFont.Layout.BASIC), {}
            across = np.hanning(cell + 2)[1:-1] if apart else np.ones(cell)
            face._dot = (np.outer(across, across) * 400).clip(0, 255).astype(np.uint8)
            self._dotted[dots, apart] = face
        return self._dotted[dots, apart]


def font_files(places: Iterable[Path]) -> list[Path]:
    return sorted({p for place in places for p in (place, *place.rglob("*")) if p.suffix.lower() in FONT_SUFFIXES})


def find_faces(places: Iterable[Path]) -> list[Face]:
    """Every font in these files and folders that has the Latin letters and digits."""
    faces = [
        face for face in map(Face, font_files(places)) if face.letters.issuperset(string.ascii_letters + string.digits)
    ]
    if not faces:
        raise ValueError("rendering.fonts holds no TTF or OTF font with Latin letters")
    return faces
