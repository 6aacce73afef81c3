"""Decides whether the two sides of a gutter are read one after the other, or across it as a table."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise
from statistics import median, mode
from typing import NamedTuple

from signspot.layout.amounts import is_amount
from signspot.layout.grounds import differ
from signspot.layout.rows import Row, in_rows
from signspot.layout.straightening import Item

Pair = tuple[Item, Item]  # to the left and to the right of the gutter

# Between the middles of two lines, in line heights:
LEVEL = 0.5  # as in one row
FACING = 0.8  # side by side
BESIDE = 1.2  # in two columns that are out of step

SAME_SIZE = 1.7  # the ratio of heights that accents and descenders can explain
MIN_TABLE_ROWS = 4  # so many level rows of one size are no chance
MIN_PROSE_WORDS = 3  # in a line
MIN_NAME_LETTERS = 5  # a unit, such as "kg" or "chai", has fewer


def are_columns(left: list[Item], right: list[Item]) -> bool:
    """The evidence is tried from the strongest to the weakest. Without any, reading goes across."""
    if not left or not right:
        return False
    left_rows, right_rows = in_rows(left), in_rows(right)
    ends, starts = [row[-1] for row in left_rows], [row[0] for row in right_rows]
    fewer = min(len(ends), len(starts))
    beside = [pair for pair in _nearest(ends, starts) if _offset(*pair) < BESIDE]
    facing = [pair for pair in beside if _offset(*pair) < FACING]
    level = [pair for pair in facing if _level(*pair)]
    lists = _price_list(left_rows), _price_list(right_rows)

    if lists[0] and lists[1] and _alike(lists[0], lists[1]):
        return True
    if fewer > 1 and (_open_with_amounts(starts) or _share(item.amount for item in left) > 0.5):
        return False
    prose = [len(lines) >= MIN_TABLE_ROWS and _runs_on(lines) for lines in (left_rows, right_rows)]
    if any(prose) and (prose[0] or lists[0]) and (prose[1] or lists[1]) and 2 * len(beside) > fewer:
        return True
    if _share(one.text.endswith(":") or other.text.startswith(":") for one, other in facing) > 0.5:
        return False  # labels and their values
    regular = len(level) >= max(MIN_TABLE_ROWS, max(len(ends), len(starts)) / 2) and _one_size(level)
    if not regular and _share(other.walled or differ(one.ground, other.ground) for one, other in beside) >= 0.5:
        return True  # two boards
    if 3 * len(facing) < fewer:
        return False  # they take turns, as in a chat
    if 2 * len(level) < len(facing):
        return True
    if _share(item.amount for item in left + right) > 0.25:
        return False
    if _share(":" in one.text and ":" in other.text for one, other in level) > 0.5:
        return False  # two fields to a row, as in "Date: 1 May    Time: 9:30"
    if _is_prose(ends) and _is_prose(starts):
        # A single line on the right is the last column if it is at the top, and otherwise the rest of a row.
        return fewer > 1 or (len(ends) >= MIN_TABLE_ROWS and level[0][0] is ends[0])
    return not regular and min(_words(ends), _words(starts)) >= 2 and (_is_sign(ends) or _is_sign(starts))


def _share(flags: Iterable[bool]) -> float:
    flags = list(flags)
    return sum(flags) / max(len(flags), 1)


def _nearest(ends: list[Item], starts: list[Item]) -> list[Pair]:
    """Each item of the side that has fewer, with the nearest across the gutter."""
    few, many = (ends, starts) if len(ends) < len(starts) else (starts, ends)
    middles, pairs = [item.middle for item in many], []
    for item in few:
        place = bisect_left(middles, item.middle)
        nearest = min(many[max(place - 1, 0) : place + 1], key=lambda other: abs(other.middle - item.middle))
        pairs.append((item, nearest) if few is ends else (nearest, item))
    return pairs


def _offset(one: Item, other: Item) -> float:
    """Between their middles. They overlap if it is under 1."""
    return 2 * abs(one.middle - other.middle) / max(one.bottom - one.top + other.bottom - other.top, 1e-3)


def _level(one: Item, other: Item) -> bool:
    low, high = sorted((one.height, other.height))
    return not (one.blocks or other.blocks) and abs(one.middle - other.middle) < LEVEL * high and high < SAME_SIZE * low


def _open_with_amounts(starts: list[Item]) -> bool:
    """Most of the column next to the gutter is amounts, or a good many among notes such as "market price"."""
    edge = min((item.right for item in starts if item.amount), default=0)
    column = [item for item in starts if item.left <= edge]
    count = sum(item.amount for item in column)
    return count > max(1, len(column) / 2) or count >= max(MIN_TABLE_ROWS, len(column) / 4)


def _one_size(pairs: list[Pair]) -> bool:
    heights = [one.height + other.height for one, other in pairs]
    usual = median(heights)
    return _share(height > 1.4 * usual for height in heights) < 0.15


def _words(lines: list[Item]) -> float:
    return median(line.text.count(" ") + 1 for line in lines)


def _is_prose(lines: list[Item]) -> bool:
    """Its lines run on, or are long and fill their column."""
    width = max(line.right - line.left for line in lines)
    filled = _share(line.right - line.left > 0.8 * width for line in lines[:-1]) > 0.6
    return _runs_on([[line] for line in lines]) or (filled and _words(lines) >= 2 * MIN_PROSE_WORDS)


def _runs_on(rows: list[Row]) -> bool:
    """Its rows have several words, and many start in mid-sentence."""
    words = median(sum(item.text.count(" ") + 1 for item in row if not item.amount) for row in rows)
    return words >= MIN_PROSE_WORDS and _share(row[0].text[:1].islower() for row in rows) > 0.3


def _is_sign(lines: list[Item]) -> bool:
    """Its lines are centred on one another, or of different sizes."""
    heights = [line.height for line in lines]
    if max(heights) > SAME_SIZE * min(heights):
        return True
    shifts = [(lower.left - upper.left, lower.right - upper.right) for upper, lower in pairwise(lines)]
    ragged = min(sum(abs(left) for left, _ in shifts), sum(abs(right) for _, right in shifts))
    return sum(abs(left + right) for left, right in shifts) < ragged


class _PriceList(NamedTuple):
    entries: int
    cells: int  # in a usual entry
    notation: str  # what a usual price has besides its digits
    title: str  # of the prices' column, if there is a row of titles


def _price_list(rows: list[Row]) -> _PriceList | None:
    """If a fair share of the rows are a name and then its price. The others may be descriptions."""
    entries = [entry for row in rows if (entry := _entry(row))]
    if len(entries) < max(2, len(rows) / 3):
        return None
    letters, cells, notations = zip(*entries, strict=True)
    if median(letters) < MIN_NAME_LETTERS:
        return None
    has_titles = len(rows[0]) > 1 and not any(map(str.isdigit, rows[0][-1].text))
    return _PriceList(len(entries), mode(cells), mode(notations), rows[0][-1].text if has_titles else "")


def _entry(row: Row) -> tuple[int, int, str] | None:
    """For a row that ends in an amount: the letters of its longest name, its cells, and the amount's notation."""
    *names, price = [item.text for item in row]
    if not row[-1].amount:
        name, _, price = price.replace("..", " ").rpartition(" ")
        names.append(name)
    if not names or not is_amount(price) or any(":" in name[:-1] for name in names):
        return None
    return max(sum(map(str.isalpha, name)) for name in names), len(names) + 1, re.sub(r"\d", "", price).lower()


def _alike(one: _PriceList, other: _PriceList) -> bool:
    """As the two halves of one table are not. Bare numbers in the same rows could be any table's."""
    return one[1:] == other[1:] and (bool(one.notation) or one.entries != other.entries)
