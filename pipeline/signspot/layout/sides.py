"""Decides whether the two sides of a gutter are read one after the other, or across it as a table."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise
from statistics import median

from signspot.layout.amounts import is_amount
from signspot.layout.grounds import differ
from signspot.layout.rows import Row, in_rows
from signspot.layout.straightening import Item

LEVEL = 0.5  # line heights between the middles of two cells of a row
FACING = 0.8  # likewise, of two lines that stand side by side
BESIDE = 1.2  # and of lines in two columns that are out of step
SAME_SIZE = 1.7  # the ratio of heights that accents and descenders can explain
MIN_TABLE_ROWS = 4  # so many level rows of one size are no chance
MIN_PROSE_WORDS = 3  # in a line
MIN_NAME_LETTERS = 5  # a unit, such as "kg" or "chai", has fewer


def are_columns(left: list[Item], right: list[Item]) -> bool:
    """The evidence is tried from the strongest to the weakest."""
    if not left or not right:
        return False
    left_rows, right_rows = in_rows(left), in_rows(right)
    ends, starts = [row[-1] for row in left_rows], [row[0] for row in right_rows]
    fewer, near = min(len(ends), len(starts)), _nearest(ends, starts)
    facing = [pair for pair in near if _offset(*pair) < FACING]
    level = [pair for pair in facing if _level(*pair)]
    if _each_stands_alone(left_rows, right_rows) and 2 * sum(_offset(*pair) < BESIDE for pair in near) > fewer:
        return True
    if fewer > 1 and (_are_amounts(starts) or _share(item.amount for item in left) > 0.5):
        return False
    if 3 * len(facing) < fewer:
        return False  # they take turns, as in a chat
    if _share(one.text.endswith(":") or other.text.startswith(":") for one, other in facing) > 0.5:
        return False  # labels and their values
    if 2 * len(level) < len(facing):
        return True
    regular = len(level) >= max(MIN_TABLE_ROWS, max(len(ends), len(starts)) / 2) and _one_size(level)
    if not regular and _share(other.walled or differ(one.ground, other.ground) for one, other in level) >= 0.5:
        return True
    if _share(item.amount for item in left + right) > 0.25 or _are_fields(level):
        return False
    if _is_prose(ends) and _is_prose(starts):
        return fewer > 1 or (len(ends) >= MIN_TABLE_ROWS and level[0][0] is ends[0])
    return not regular and min(_words(ends), _words(starts)) >= 2 and (_is_sign(ends) or _is_sign(starts))


def _share(flags: Iterable[bool]) -> float:
    flags = list(flags)
    return sum(flags) / max(len(flags), 1)


def _nearest(ends: list[Item], starts: list[Item]) -> list[tuple[Item, Item]]:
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


def _are_amounts(lines: list[Item]) -> bool:
    """Most of them, or a good many among notes such as "market price"."""
    count = sum(line.amount for line in lines)
    return count > len(lines) / 2 or count >= max(MIN_TABLE_ROWS, len(lines) / 4)


def _one_size(pairs: list[tuple[Item, Item]]) -> bool:
    heights = [one.height + other.height for one, other in pairs]
    usual = median(heights)
    return _share(height > 1.4 * usual for height in heights) < 0.15


def _words(lines: list[Item]) -> float:
    return median(line.text.count(" ") + 1 for line in lines)


def _is_prose(lines: list[Item]) -> bool:
    """Its lines run on, or are long and fill their column."""
    width = max(line.right - line.left for line in lines)
    filled = _share(line.right - line.left > 0.8 * width for line in lines[:-1]) > 0.6
    return _runs_on(lines) or (filled and _words(lines) >= 2 * MIN_PROSE_WORDS)


def _runs_on(lines: list[Item]) -> bool:
    """Its lines have several words, and many start in mid-sentence."""
    return _words(lines) >= MIN_PROSE_WORDS and _share(line.text[:1].islower() for line in lines) > 0.3


def _is_sign(lines: list[Item]) -> bool:
    """Its lines are centred on one another, or of different sizes."""
    heights = [line.height for line in lines]
    if max(heights) > SAME_SIZE * min(heights):
        return True
    shifts = [(lower.left - upper.left, lower.right - upper.right) for upper, lower in pairwise(lines)]
    ragged = min(sum(abs(left) for left, _ in shifts), sum(abs(right) for _, right in shifts))
    return sum(abs(left + right) for left, right in shifts) < ragged


def _are_fields(pairs: list[tuple[Item, Item]]) -> bool:
    """Two to a row, as in "Date: 1 May    Time: 9:30"."""
    return _share(":" in one.text and ":" in other.text for one, other in pairs) > 0.5


def _each_stands_alone(*sides: list[Row]) -> bool:
    """Each side is running text or a whole price list. Two lists must be alike, as the columns of one table are not."""
    lists = []
    for rows in sides:
        entries = [entry for row in rows if (entry := _priced(row))]
        if len(entries) >= max(2, len(rows) / 3):
            lists.append([median(column) for column in zip(*entries, strict=True)])
        elif len(rows) < MIN_TABLE_ROWS or not _runs_on([row[0] for row in rows]):
            return False
    letters, digits = [names for names, _ in lists], [prices for _, prices in lists]
    return not lists or (max(MIN_NAME_LETTERS, max(letters) / 2.5) <= min(letters) and max(digits) - min(digits) <= 1)


def _priced(row: Row) -> tuple[int, int] | None:
    """For a row that ends in an amount, the letters of its longest name and the digits of that amount."""
    *names, price = [item.text for item in row]
    if not row[-1].amount:
        name, _, price = price.replace("..", " ").rpartition(" ")
        names.append(name)
    if not names or not is_amount(price) or any(":" in name[:-1] for name in names):
        return None
    return max(sum(map(str.isalpha, name)) for name in names), sum(map(str.isdigit, price))
