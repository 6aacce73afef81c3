"""Lays out print for the detector: prose, tables, price lists, forms and scraps. White ink on black, at `EM` pixels."""

from __future__ import annotations

from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from signspot.geometry.contours import from_quads
from signspot_training.synthesis.faces import EM
from signspot_training.synthesis.phrases import phrase
from signspot_training.synthesis.typesetter import X_HEIGHT, Style, Typesetter, set_line

LABEL_MARGIN = 2
# A dash or an `l` gets the box of a narrow capital, since its own would vanish when the page shrinks.
SYMBOL_HEIGHT, LEAST_WIDTH = 30, 14


class Line(NamedTuple):
    ink: np.ndarray
    boxes: np.ndarray  # of its words: left, top, right, bottom
    baseline: int

    @property
    def width(self) -> int:
        return self.ink.shape[1]


def words_of(rng: Random, typesetter: Typesetter, style: Style, kind: str) -> list[str]:
    """One phrase of a kind that `phrases.py` knows."""
    return typesetter.text(style, lambda vocabulary: phrase(rng, vocabulary, kind)).split()


def run_of_words(rng: Random, typesetter: Typesetter, style: Style, count: int) -> list[str]:
    """`count` words, with more than their usual share of the symbols and lone characters that are easy to miss."""
    words: list[str] = []
    while len(words) < count:
        words += words_of(rng, typesetter, style, rng.choices(["phrase", "token", "lone"], [3, 6, 1])[0])
    return words[:count]


def set_words(rng: Random, style: Style, words: list[str]) -> Line:
    """A line with the boxes that the detector should give."""
    ink, boxes = set_line(rng, style, words)
    baseline = max(X_HEIGHT, *(-style.face.glyph(letter).top for letter in set("".join(words))))
    symbols = [not any(map(str.isalnum, word)) for word in words]
    boxes[symbols, 1] = boxes[symbols, 1].clip(max=baseline - SYMBOL_HEIGHT)
    lacking = (LEAST_WIDTH - boxes[:, 2:3] + boxes[:, :1]).clip(0) / 2
    return Line(ink, boxes + lacking * (-1, 0, 1, 0) + LABEL_MARGIN * np.array([-1, -1, 1, 1]), baseline)


def contours_of_boxes(boxes: np.ndarray) -> np.ndarray:
    return from_quads(boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2))


class Page:
    """Takes lines and rules at any place, and draws them once its extent is known."""

    def __init__(self) -> None:
        self._marks: list[tuple[np.ndarray, int, int]] = []
        self._boxes = [np.zeros((0, 4))]

    def write(self, line: Line, left: float, baseline: float) -> None:
        x, y = round(left), round(baseline) - line.baseline
        self._marks.append((line.ink, x, y))
        self._boxes.append(line.boxes + np.array([x, y, x, y]))

    def rule(self, left: float, top: float, width: float, height: float) -> None:
        self._marks.append((np.full((max(round(height), 1), max(round(width), 1)), 255, np.uint8), int(left), int(top)))

    def leader(self, style: Style, mark: str, left: float, right: float, baseline: float) -> None:
        """A row of dots or dashes, which is not text. A space in `mark` spreads them out."""
        if mark[0] not in style.face.letters:
            return
        glyph = style.face.glyph(mark[0])
        pitch = max(round(glyph.advance * len(mark)), glyph.ink.shape[1], 1)
        if glyph.ink.size and (count := int((right - left - glyph.left) // pitch)) > 3:
            row = np.tile(np.pad(glyph.ink, ((0, 0), (0, pitch - glyph.ink.shape[1]))), count)
            self._marks.append((row, round(left) + glyph.left, round(baseline) + glyph.top))

    def drawn(self, margins: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """The ink with so many pixels beside and above it, and the words' contours."""
        extents = np.array([(x, y, x + ink.shape[1], y + ink.shape[0]) for ink, x, y in self._marks])
        origin = extents[:, :2].min(0) - margins
        page = np.zeros((extents[:, 2:].max(0) + margins - origin)[::-1], np.uint8)
        for (ink, _, _), (left, top, right, bottom) in zip(self._marks, extents - np.tile(origin, 2), strict=True):
            np.maximum(page[top:bottom, left:right], ink, out=page[top:bottom, left:right])
        return page, contours_of_boxes(np.concatenate(self._boxes) - np.tile(origin, 2))


class Compositor:
    """Fills one page of about `width` by `height` pixels, in one style."""

    def __init__(self, rng: Random, typesetter: Typesetter, width: float, height: float) -> None:
        self._rng, self._typesetter, self._width, self._height = rng, typesetter, width, height
        self._style, self._pitch = self._print_style(), EM * rng.choice([rng.uniform(1.1, 1.4), rng.uniform(1.2, 2.1)])
        self._page = Page()

    def document(self) -> Page:
        """Sections of any kind, one under another."""
        rng, baseline = self._rng, 0.0
        while baseline < self._height:
            if rng.random() < 0.3:
                heading = self._line(rng.randint(1, 4), self._print_style())
                self._page.write(heading, rng.choice([0, max(self._width - heading.width, 0) / 2]), baseline)
                baseline += 1.3 * self._pitch
            rows = max(min(rng.randint(3, 14), int((self._height - baseline) / self._pitch)), 1)
            section = rng.choices([self._prose, self._table, self._price_list], [4, 3, 3])[0]
            baseline = section(baseline, rows) + rng.uniform(0.2, 1.2) * self._pitch
        return self._page

    def scrap(self) -> Page:
        """One character, one word, a few short lines, or letters set far apart."""
        rng, kind = self._rng, self._rng.random()
        if kind < 0.15:
            self._page.write(self._cell(rng.choice(["1", "1", "capital", "lone"])), 0, 0)
            return self._page
        spaced = replace(self._style, case=str.upper, spacing=rng.uniform(0.2, 1.1) * EM)
        for row in range(rng.choice([1, 1, 2, 3, 4])):
            if kind > 0.83:
                line = set_words(rng, spaced, words_of(rng, self._typesetter, spaced, "words"))
            else:
                line = self._line(rng.randint(1, 2 if kind < 0.35 else 7), self._style)
            self._page.write(line, 0, row * self._pitch)
        return self._page

    def _print_style(self) -> Style:
        return replace(self._typesetter.line_style(self._rng, printed=self._rng.random() < 0.85), wobble=0, initial=1)

    def _words(self, count: int) -> list[str]:
        return run_of_words(self._rng, self._typesetter, self._style, count)

    def _line(self, count: int, style: Style) -> Line:
        return set_words(self._rng, style, run_of_words(self._rng, self._typesetter, style, count))

    def _cell(self, kind: str) -> Line:
        return set_words(self._rng, self._style, words_of(self._rng, self._typesetter, self._style, kind))

    def _filled(self, width: float) -> Line:
        """As many words as fit, and at least one."""
        style, words = self._style, self._words(int(width / (2 * EM)) + 1)
        spans = [sum(style.face.glyph(letter).advance + style.spacing for letter in word) + style.gap for word in words]
        return set_words(self._rng, style, words[: max(int((np.cumsum(spans) < width).sum()), 1)])

    def _prose(self, baseline: float, rows: int) -> float:
        rng = self._rng
        columns, gutter = rng.choice([1, 1, 2]) if self._width > 16 * EM else 1, rng.uniform(0.7, 2.5) * EM
        width = (self._width - gutter * (columns - 1)) / columns
        for row, column in np.ndindex(rows, columns):
            line = self._filled(width * (1 if rng.random() < 0.8 else rng.uniform(0.2, 1)))
            if line.width > width + gutter / 2 and column < columns - 1:  # one long word would run into the next
                continue
            self._page.write(line, column * (width + gutter), baseline + row * self._pitch)
            if rng.random() < 0.05:  # underlined
                self._page.rule(column * (width + gutter), baseline + row * self._pitch + 4, line.width, 2)
        return baseline + rows * self._pitch

    def _table(self, baseline: float, rows: int) -> float:
        rng, left, edges = self._rng, 0.0, list[float]()
        padding = rng.choice([rng.uniform(3, 10), rng.uniform(10, 40)])
        pitch, stroke = max(self._pitch * rng.uniform(0.9, 1.4), 1.1 * EM), rng.uniform(1.5, 5)
        across, down = rng.choice([(True, True), (True, True), (True, False), (False, False)])
        while left < 0.8 * self._width or len(edges) < 2:
            kind, align = rng.choice(["words", "words", "1", "1", "n", "price", "value"]), rng.choice([0, 0, 0.5, 1])
            cells = [self._cell(kind if row else "Word") for row in range(rows)]
            width = max(cell.width for cell in cells) + rng.choice([0, rng.uniform(0, 3 * EM)])
            for row, cell in enumerate(cells):
                if row == 0 or rng.random() < 0.92:
                    self._page.write(cell, left + padding + align * (width - cell.width), baseline + row * pitch)
            edges.append(left)
            left += width + 2 * padding + (0 if down else EM)
        top = baseline - pitch / 2 - 0.3 * EM
        for row in range(rows + 1 if across else 0):
            self._page.rule(-stroke, top + row * pitch, left + stroke, stroke)
        for edge in [*edges, left] if down else []:
            self._page.rule(edge - stroke, top, stroke, rows * pitch + stroke)
        return baseline + rows * pitch

    def _price_list(self, baseline: float, rows: int) -> float:
        """Menus, receipts, tables of contents and forms: a name, perhaps a leader, and a figure at the right."""
        rng, style = self._rng, self._style
        mark, clearance = rng.choice(["", "", ".", ".", ".", ". ", ". ", "_", "-", "· "]), rng.choice([0, 2, 12])
        kind = rng.choice(["n", "price", "price", "value"])
        for _ in range(rows):
            if not mark and rng.random() < 0.15:
                self._page.leader(style, rng.choice(["-", "-", "=", "*", "- ", "."]), 0, self._width, baseline)
                baseline += self._pitch
            name, figure = self._filled(self._width * rng.uniform(0.15, 0.6)), self._cell(kind)
            right = max(self._width - figure.width, name.width + EM)
            self._page.write(name, 0, baseline)
            self._page.write(figure, right, baseline)
            if mark:
                self._page.leader(style, mark, name.width + clearance, right - clearance, baseline)
            baseline += self._pitch
        return baseline
