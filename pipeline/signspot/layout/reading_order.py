"""Puts one picture's lines in reading order: from the top down, and column by column where a gutter parts columns."""

from __future__ import annotations

import numpy as np
import shapely

from signspot.layout.gutters import find_gutters, in_bands, sides
from signspot.layout.rows import in_blocks
from signspot.layout.sides import are_columns
from signspot.layout.straightening import Item, Lines, straighten

# These keep the time in step with the number of lines.
REACH = 40  # line heights to each side of a gutter that have a say in what it parts
MAX_DEPTH = 24  # of columns within columns


def reading_order(lines: Lines) -> list[list[list[int]]]:
    """Blocks, each as rows of the lines' `indices`."""
    if len(lines.indices) == 1:
        return [[lines.indices.tolist()]]
    items, askew = straighten(lines)
    level = [item for item, other_way in zip(items, askew.tolist(), strict=True) if not other_way]
    for group in _huddles(lines, np.flatnonzero(askew)):
        level.append(_around([items[place] for place in group], reading_order(lines.take(group))))
    return _blocks(level, MAX_DEPTH)


def _blocks(items: list[Item], depth: int) -> list[list[list[int]]]:
    if len(items) == 1:
        return items[0].blocks or [[[items[0].index]]]
    if depth and len(parts := _cut(items)) > 1:
        return [block for part in parts for block in _blocks(part, depth - 1)]
    return in_blocks(items)


def _cut(items: list[Item]) -> list[list[Item]]:
    """The columns that the items hold, and what lies above, between and below them, in reading order."""
    bands = in_bands(items)
    parts: dict[int, list[list[Item]]] = {}
    free = [True] * len(bands)
    for gutter in find_gutters(bands):
        if all(free[gutter.first : gutter.stop]) and are_columns(*sides(gutter, bands, REACH)):
            parts[gutter.first] = list(sides(gutter, bands))
            free[gutter.first : gutter.stop] = [False] * (gutter.stop - gutter.first)
    ordered: list[list[Item]] = [[]]
    for place, band in enumerate(bands):
        if free[place]:
            ordered[-1] += band.items
        elif place in parts:
            ordered += [*parts[place], []]
    return [part for part in ordered if part]


def _huddles(lines: Lines, places: np.ndarray) -> list[list[int]]:
    """Groups the lines at `places` that lie close together."""
    if len(places) < 2:
        return [[place] for place in places.tolist()]
    spines = lines.spines[places]
    shapes = shapely.buffer(shapely.linestrings(spines.real, spines.imag), 1.5 * lines.heights[places], quad_segs=1)
    huddles, members = shapely.STRtree(shapes).query(shapely.get_parts(shapely.union_all(shapes)), "intersects")
    owners = dict(zip(members.tolist(), huddles.tolist(), strict=True))
    groups: dict[int, list[int]] = {}
    for member, place in enumerate(places.tolist()):
        groups.setdefault(owners.get(member, -1), []).append(place)
    return list(groups.values())


def _around(items: list[Item], blocks: list[list[list[int]]]) -> Item:
    top, bottom = min(item.top for item in items), max(item.bottom for item in items)
    left, right = min(item.left for item in items), max(item.right for item in items)
    return Item(left, right, top, bottom, (top + bottom) / 2, min(item.height for item in items), blocks=blocks)
