"""Gathers items into rows, and rows into blocks. The limits are in line heights."""

from __future__ import annotations

from bisect import bisect_left, insort
from itertools import pairwise
from math import inf
from operator import attrgetter

from signspot.layout.grounds import differ
from signspot.layout.straightening import Item

Row = list[Item]
_LEFT = attrgetter("left")

MAX_DRIFT = 0.8  # between the middles of a row's cells
MAX_LEADING = 2.0  # of the taller line, between the lines of a sign
MAX_TABLE_LEADING = 5.0
PARAGRAPH_PITCH = 1.35  # times the step between the lines next to it
MIN_BREAK = 0.4  # the gap between two paragraphs
MAX_INTERRUPTION = 2  # rows of one cell inside a table
SAME_SIZE = 1.3
INDENT = 1.0


def in_rows(items: list[Item]) -> list[Row]:
    """From the top down, each from left to right. The most nearly level items are joined first."""
    items = sorted(items, key=attrgetter("middle"))
    rows = {place: [item] for place, item in enumerate(items)}  # by the place of their first item
    first_of = list(range(len(items)))  # of the row that ends at each place
    middles, heights = [item.middle for item in items], [item.height for item in items]
    for place in sorted(range(1, len(items)), key=lambda place: items[place].middle - items[place - 1].middle):
        first = first_of[place - 1]
        upper, lower = rows[first], rows[place]
        if middles[place] - middles[first] > MAX_DRIFT * (heights[first] + heights[place]) / 2:
            continue
        few, row = sorted((upper, lower), key=len)
        if all(_fits(item, row) for item in few):
            for means in (middles, heights):
                means[first] += (means[place] - means[first]) * len(lower) / (len(few) + len(row))
            for item in few:
                insort(row, item, key=_LEFT)
            rows[first], first_of[first + len(row) - 1] = row, first
            del rows[place]
    return list(rows.values())


def in_blocks(items: list[Item]) -> list[list[list[int]]]:
    """The blocks of a region that is read row by row, each as rows of line indices."""
    rows = in_rows([item for item in items if item.blocks is None])
    blocks: list[list[Row]] = []
    for row, starts in zip(rows, _block_starts(rows), strict=True):
        if starts:
            blocks.append([])
        blocks[-1].append(row)
    placed = [[[[item.index for item in row] for row in block]] for block in blocks] + [[]]
    tops = [block[0][0].middle for block in blocks]
    for item in sorted((item for item in items if item.blocks), key=attrgetter("middle"), reverse=True):
        placed[bisect_left(tops, item.middle)][:0] = item.blocks or []
    return [block for group in placed for block in group]


def _fits(item: Item, row: Row) -> bool:
    place = bisect_left(row, item.left, key=_LEFT)
    return (place == 0 or _beside(row[place - 1], item)) and (place == len(row) or _beside(item, row[place]))


def _beside(left: Item, right: Item) -> bool:
    return left.right - right.left < min(left.height, (left.right - left.left) / 2, (right.right - right.left) / 2)


def _block_starts(rows: list[Row]) -> list[bool]:
    leaders, in_table = [max(row, key=lambda item: item.right - item.left) for row in rows], _in_table(rows)
    # Only the steps between lines of one size say where a paragraph ends.
    pitches = [
        lower.middle - upper.middle if 1 / SAME_SIZE < upper.height / lower.height < SAME_SIZE else inf
        for upper, lower in pairwise(leaders)
    ]
    starts = [True] * len(rows)
    for place, (upper, lower) in enumerate(pairwise(leaders)):
        above, below = rows[place], rows[place + 1]
        leading = (lower.top - upper.bottom) / max(upper.height, lower.height)
        if in_table[place] or in_table[place + 1]:
            starts[place + 1] = in_table[place] != in_table[place + 1] or leading > MAX_TABLE_LEADING
        elif leading < MAX_LEADING and above[0].left < below[-1].right and below[0].left < above[-1].right:
            # A sign's lines differ in size and spacing. Running text does so only at a heading.
            comparable = pitches[place] < inf or any(line.text[:1].islower() for line in leaders[place + 2 : place + 3])
            usual = min(pitches[max(place - 1, 0) : place + 2])
            spaced = comparable and leading > MIN_BREAK and lower.middle - upper.middle > PARAGRAPH_PITCH * usual
            starts[place + 1] = spaced or _indented(leaders[place : place + 3]) or differ(upper.ground, lower.ground)
    return starts


def _in_table(rows: list[Row]) -> list[bool]:
    """Rows of several cells that come close together, and those between them, such as a dish's description."""
    in_table = [False] * len(rows)
    for first, last in pairwise(place for place, row in enumerate(rows) if len(row) > 1):
        if last - first <= MAX_INTERRUPTION + 1:
            in_table[first : last + 1] = [True] * (last + 1 - first)
    return in_table


def _indented(lines: list[Item]) -> bool:
    """Whether the second of three lines opens a paragraph: it alone is indented, and it is not just centred."""
    if len(lines) < 3:
        return False
    last, first, second = lines
    limit = INDENT * first.height
    indent = first.left - second.left
    return (
        abs(last.left - second.left) < limit / 2
        and limit < indent < 5 * limit
        and second.right - first.right < indent / 2
    )
