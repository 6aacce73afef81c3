"""Fonts, with each glyph drawn once, so that a word costs a few array copies and letter spacing is free."""

from __future__ import annotations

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
        with TTFont(path, lazy=True) as tables:
            # A glyph that the font lacks would be drawn as a box, under a label that names a letter.
            self.letters = frozenset(map(chr, tables.getBestCmap() or {}))
        self._font = ImageFont.truetype(path, EM, layout_engine=ImageFont.Layout.BASIC)
        self._glyphs: dict[str, Glyph] = {}
        self.family = (self._font.getname()[0] or path.stem).split()[0]
        self.capitals_only = self.glyph("x").top <= 0.85 * self.glyph("H").top  # its small letters are capitals too

    def glyph(self, letter: str) -> Glyph:
        if letter not in self._glyphs:
            canvas = Image.new("L", (4 * EM, 3 * EM))
            ImageDraw.Draw(canvas).text((EM, 2 * EM), letter, 255, self._font, anchor="ls")
            ink = np.asarray(canvas)
            x, y, width, height = cv2.boundingRect(ink)
            cut = ink[y : y + height, x : x + width].copy()
            self._glyphs[letter] = Glyph(cut, x - EM, y - 2 * EM, self._font.getlength(letter))
        return self._glyphs[letter]


def find_faces(places: Iterable[Path]) -> list[Face]:
    """Every font in these files and folders that has the Latin letters and digits."""
    files = sorted(p for place in places for p in (place, *place.rglob("*")) if p.suffix.lower() in FONT_SUFFIXES)
    faces = [face for face in map(Face, files) if face.letters.issuperset(string.ascii_letters + string.digits)]
    if not faces:
        raise ValueError("rendering.fonts holds no TTF or OTF font with Latin letters")
    return faces
