"""Makes pages of words: puts them in reading order, in lines and blocks."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from signspot.layout.amounts import is_amount
from signspot.layout.breaks import WIDEST_SPACE, Surroundings, joined, line_starts
from signspot.layout.grounds import Probe, Survey, survey
from signspot.layout.lines import in_chains, predecessors
from signspot.layout.outlines import block_outlines, line_outlines, to_polygons
from signspot.layout.reading_order import reading_order
from signspot.layout.spines import Spines
from signspot.layout.straightening import Lines
from signspot_client import Block, Line, Page, Word

UPRIGHT = np.array([1, -1j, -1, 1j])  # turns a point anticlockwise by 0 to 3 quarters


def compose(
    sizes: np.ndarray,
    turns: np.ndarray,
    pictures: np.ndarray,
    contours: np.ndarray,
    words: Sequence[Word],
    probe: Probe | None = None,
) -> list[Page]:
    """A page for each of `sizes` (p, 2), which `turns` (p,) anticlockwise quarter turns would make upright.

    Each word has its picture, and its contour (32, 2) in that picture's own pixels. `probe` is called once at most.
    """
    if not words:
        return [Page("", 1, width, height) for width, height in sizes.tolist()]
    spines, texts, upright = Spines(contours), [word.text for word in words], UPRIGHT[turns][pictures]
    pairs = spines.neighbours(pictures, WIDEST_SPACE)
    before, spaces = predecessors(spines, pairs, WIDEST_SPACE)
    seen = survey(probe, pictures, spines, before, spaces)
    around = Surroundings(spines, pairs, upright)
    opens = seen.parted | line_starts(pictures, texts, around, before, spaces)
    order, starts = in_chains(pictures, np.where(opens, -1, before))

    above = around.aligned_above(opens, np.zeros(len(words), bool))
    table = _table(spines, upright, order, starts, above, joined(texts, order, starts), seen)
    owners = pictures[order[starts]]
    bounds = np.searchsorted(owners, np.arange(len(sizes) + 1)).tolist()
    layouts = [reading_order(table.take(slice(start, end))) if start < end else [] for start, end in pairwise(bounds)]

    members = [order[start:end].tolist() for start, end in pairwise([*starts.tolist(), len(order)])]
    line_polygons = to_polygons(*line_outlines(spines, order, starts), sizes[owners])
    in_blocks = [
        [word for row in block for line in row for word in members[line]] for layout in layouts for block in layout
    ]
    outlines = block_outlines(spines, np.concatenate(in_blocks), np.cumsum([0, *map(len, in_blocks[:-1])]))
    block_polygons = iter(to_polygons(*outlines, sizes.repeat([len(layout) for layout in layouts], 0)))

    pages = []
    for (width, height), layout in zip(sizes.tolist(), layouts, strict=True):
        ordered: list[Word] = []
        lines: list[Line] = []
        blocks = []
        for block in layout:
            rows = []
            for row in block:
                rows.append(tuple(range(len(lines), len(lines) + len(row))))
                for line in row:
                    own = [words[word] for word in members[line]]
                    polygon = line_polygons[line] if len(own) > 1 else own[0].polygon
                    positions = tuple(range(len(ordered), len(ordered) + len(own)))
                    lines.append(Line(table.texts[line], polygon, positions, min(word.confidence for word in own)))
                    ordered += own
            blocks.append(Block(next(block_polygons), tuple(rows)))
        pages.append(Page("", 1, width, height, tuple(ordered), tuple(lines), tuple(blocks)))
    return pages


def compose_page(size: tuple[int, int], contours: np.ndarray, words: Sequence[Word], turns: int = 0) -> Page:
    """`compose` for one picture whose pixels are not at hand."""
    return compose(np.array([size]), np.array([turns]), np.zeros(len(words), int), contours, words)[0]


def _table(
    words: Spines,
    upright: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
    above: np.ndarray,
    texts: list[str],
    seen: Survey,
) -> Lines:
    stops = np.append(starts[1:], len(order))
    first, last = order[starts], order[stops - 1]
    numbers, lengths = np.arange(len(starts)), abs(words.chord)[order] + 1e-3
    lines = numbers.repeat(stops - starts)

    def mean(values: np.ndarray) -> np.ndarray:
        """Over each line's words, the long ones counting for more."""
        return np.bincount(lines, values[order] * lengths) / np.bincount(lines, lengths)

    centres = words.knots[:, 1:3].mean(1)
    spines = np.stack([words.start[first], mean(centres.real) + 1j * mean(centres.imag), words.end[last]], 1)
    margins = np.where(above[first] >= 0, words.start[first] - words.start[above[first]], 0)
    return Lines(
        numbers,
        spines * upright[first, None],
        mean(words.height),
        margins * upright[first],
        np.array(texts, object),
        np.array([is_amount(text) for text in texts]),
        seen.grounds[order[(starts + stops) // 2]],
        seen.walled[first],
    )
