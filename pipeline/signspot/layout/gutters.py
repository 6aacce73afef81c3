"""Finds the white strips that run down between items. The limits are in line heights."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from math import inf
from operator import attrgetter
from typing import NamedTuple

from signspot.layout.straightening import Item

Span = tuple[float, float]

CORE = 0.25  # trimmed from a line's top and bottom, since accents reach into the next line
SLACK = 0.1  # trimmed from its ends, since outlines have a margin
TOUCHING = 0.2
DETACHED = 1.5  # the gap that sets a heading or a footer apart from a column


class Gutter(NamedTuple):
    left: float
    right: float
    first: int  # the bands that it runs through
    stop: int

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


class Band(NamedTuple):
    items: list[Item]  # from left to right
    centres: list[float]
    highest: Item
    lowest: Item


def in_bands(items: list[Item]) -> list[Band]:
    """Parts the items at every level strip that none of them crosses."""
    bands: list[list[Item]] = []
    end = -inf
    for item in sorted(items, key=lambda item: item.top + CORE * item.height):
        if item.top + CORE * item.height > end:
            bands.append([])
        bands[-1].append(item)
        end = max(end, item.bottom - CORE * item.height)
    return [_band(band) for band in bands]


def find_gutters(bands: list[Band]) -> list[Gutter]:
    """Each starts between two items of one band or of two that touch, and is followed up and down.

    The longest come first, then the widest, then the most central, so that many columns are parted by halves.
    """
    gaps = [_gaps(band.items) for band in bands]
    taken: list[set[Span]] = [set() for _ in bands]
    gutters = []
    for place, own in enumerate(gaps):
        seeds = [(gap, gap) for gap in own[1:-1]]
        if place and _leading(bands[place - 1], bands[place]) < TOUCHING:  # the lines of two columns may be out of step
            seeds += [(own[0], gaps[place - 1][-1]), (own[-1], gaps[place - 1][0])]
        for gap, other in seeds:
            span, first, stop = _shared(gap, other), place, place + 1
            if gap in taken[place] or span[0] >= span[1]:
                continue
            while stop < len(bands) and (widest := _widest(gaps[stop], span)):
                taken[stop].add(widest)
                span, stop = _shared(span, widest), stop + 1
            while first and (widest := _widest(gaps[first - 1], span)):
                span, first = _shared(span, widest), first - 1
            taken[place].add(gap)
            gutters.append(_trimmed(Gutter(*span, first, stop), bands))
    middle = sum(gutter.centre for gutter in gutters) / max(len(gutters), 1)
    return sorted(gutters, key=lambda g: (g.first - g.stop, round(g.left - g.right), abs(g.centre - middle)))


def sides(gutter: Gutter, bands: list[Band], reach: float = inf) -> tuple[list[Item], list[Item]]:
    """The items to its left and right, as far as `reach` beyond the nearest of each band."""
    left: list[Item] = []
    right: list[Item] = []
    for band in bands[gutter.first : gutter.stop]:
        cut = bisect_right(band.centres, gutter.centre)
        if cut:
            limit = band.centres[cut - 1] - reach * band.items[cut - 1].height
            left += band.items[bisect_left(band.centres, limit) : cut]
        if cut < len(band.items):
            limit = band.centres[cut] + reach * band.items[cut].height
            right += band.items[cut : bisect_right(band.centres, limit)]
    return left, right


def _band(items: list[Item]) -> Band:
    items.sort(key=lambda item: item.left + item.right)
    highest, lowest = min(items, key=attrgetter("top")), max(items, key=attrgetter("bottom"))
    return Band(items, [(item.left + item.right) / 2 for item in items], highest, lowest)


def _gaps(band: list[Item]) -> list[Span]:
    """With the two margins, which have no end."""
    gaps, end = [], -inf
    for item in sorted(band, key=attrgetter("left")):
        slack = min(SLACK * item.height, (item.right - item.left) / 2)
        if item.left + slack > end:
            gaps.append((end, item.left + slack))
        end = max(end, item.right - slack)
    return [*gaps, (end, inf)]


def _widest(gaps: list[Span], span: Span) -> Span | None:
    """The gap that shares most with `span`."""
    near = gaps[
        max(bisect_right(gaps, span[0], key=lambda gap: gap[0]) - 1, 0) : bisect_right(
            gaps, span[1], key=lambda gap: gap[0]
        )
    ]
    width, gap = max((min(gap[1], span[1]) - max(gap[0], span[0]), gap) for gap in near)
    return gap if width > 0 else None


def _shared(one: Span, other: Span) -> Span:
    return max(one[0], other[0]), min(one[1], other[1])


def _trimmed(gutter: Gutter, bands: list[Band]) -> Gutter:
    """Without the headings and footers that lie apart, and on one side of it only."""
    places = range(gutter.first, gutter.stop)
    left = [place for place in places if bands[place].centres[0] <= gutter.centre]
    right = [place for place in places if bands[place].centres[-1] > gutter.centre]
    if not left or not right:
        return gutter
    first, last = sorted((max(left[0], right[0]), min(left[-1], right[-1])))
    # Where both sides start in one row, less is needed to make a heading of what is above them.
    top = bands[first]
    level = first in left and first in right and top.lowest.bottom - top.highest.top < 1.5 * top.lowest.height
    while first > gutter.first and _leading(bands[first - 1], bands[first]) < (DETACHED / 2 if level else DETACHED):
        first -= 1
    while last + 1 < gutter.stop and _leading(bands[last], bands[last + 1]) < DETACHED:
        last += 1
    return gutter._replace(first=first, stop=last + 1)


def _leading(upper: Band, lower: Band) -> float:
    return (lower.highest.top - upper.lowest.bottom) / max(upper.lowest.height, lower.highest.height)
