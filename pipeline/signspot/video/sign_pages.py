"""Makes the page of a frame from the words that are reported there."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from signspot.geometry.contour_fitting import contour_of
from signspot.layout.composing import compose_page
from signspot.spotting.orientation import needed_turns
from signspot_client import Block, Line, Page, Word

Part = TypeVar("Part", Word, Line, Block)


def page_of(frame: Page, signs: list[list[Word]]) -> Page:
    """`signs` has the words to stand in place of each of the frame's blocks."""
    words: list[Word] = []
    lines: list[Line] = []
    blocks = []
    for page, block in _laid_out(frame, signs):
        rows = []
        for row in block.rows:
            rows.append(tuple(range(len(lines), len(lines) + len(row))))
            for line in (page.lines[number] for number in row):
                own = [page.words[number] for number in line.words]
                text, positions = " ".join(word.text for word in own), tuple(range(len(words), len(words) + len(own)))
                lines.append(Line(text, line.polygon, positions, min(word.confidence for word in own)))
                words += own
        blocks.append(Block(block.polygon, tuple(rows)))
    return replace(frame, words=tuple(words), lines=tuple(lines), blocks=tuple(blocks))


def moved(page: Page, corner: tuple[int, int]) -> Page:
    """The page of a part of a frame, in the pixels of the frame. The part's top left is at `corner`."""

    def all_of(parts: tuple[Part, ...]) -> tuple[Part, ...]:
        polygons = (np.add(part.polygon, corner).round(1).tolist() for part in parts)
        return tuple(replace(part, polygon=tuple(map(tuple, new))) for part, new in zip(parts, polygons, strict=True))

    if not any(corner):
        return page
    return replace(page, words=all_of(page.words), lines=all_of(page.lines), blocks=all_of(page.blocks))


def _laid_out(frame: Page, signs: list[list[Word]]) -> Iterator[tuple[Page, Block]]:
    """A block keeps its layout, which was made with the pixels at hand, unless it has lost or gained words."""
    voted = {word.polygon: word for sign in signs for word in sign}
    retold = replace(frame, words=tuple(voted.get(word.polygon, word) for word in frame.words))
    for block, sign in zip(frame.blocks, signs, strict=True):
        if sign == [retold.words[word] for line in block.lines for word in frame.lines[line].words]:
            yield retold, block
        elif sign:
            contours = np.array([contour_of(np.array(word.polygon)) for word in sign])
            headings, chances = contours[:, 1] - contours[:, 0], np.array([word.confidence for word in sign])
            (turns,) = needed_turns(np.zeros(len(sign), int), headings, chances, 1)
            page = compose_page((frame.width, frame.height), contours, sign, turns)
            yield from ((page, part) for part in page.blocks)
