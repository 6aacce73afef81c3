"""Parts of a picture at chosen scales, packed into sheets for the trunk."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from signspot.networks.interface import MAX_SIDE

GUTTER = 8
TILE_OVERLAP = 192
SHEET_WIDTHS = (1, 1.3, 1.7, 2.2, 4)  # that are tried, in widths of the widest view

Box = tuple[int, int, int, int]


class View(NamedTuple):
    """A box in a picture's pixels, and how much it is enlarged."""

    picture: int
    left: int
    top: int
    right: int
    bottom: int
    scale: float

    @property
    def size(self) -> tuple[int, int]:
        """Width and height once scaled."""
        width, height = self.right - self.left, self.bottom - self.top
        return max(round(width * self.scale), 1), max(round(height * self.scale), 1)

    def tiles(self) -> list[View]:
        """Itself, or overlapping parts of it where the trunk could not take it whole."""
        across, down = _spans(self.left, self.right, self.scale), _spans(self.top, self.bottom, self.scale)
        return [View(self.picture, x0, y0, x1, y1, self.scale) for y0, y1 in down for x0, x1 in across]

    def halves(self) -> list[View]:
        """Two overlapping parts, or none if they would hardly be smaller."""
        if max(self.size) < 2 * TILE_OVERLAP:
            return []
        reach = round(TILE_OVERLAP / 2 / self.scale)
        if self.size[0] > self.size[1]:
            middle = (self.left + self.right) // 2
            return [self._replace(right=middle + reach), self._replace(left=middle - reach)]
        middle = (self.top + self.bottom) // 2
        return [self._replace(bottom=middle + reach), self._replace(top=middle - reach)]


def _spans(start: int, stop: int, scale: float) -> list[tuple[int, int]]:
    longest, overlap = math.floor(MAX_SIDE / scale), TILE_OVERLAP / scale
    count = max(math.ceil((stop - start - overlap) / (longest - overlap)), 1)
    length = min(math.ceil((stop - start - overlap) / count + overlap), longest, stop - start)
    starts = (start + (stop - length - start) * index // max(count - 1, 1) for index in range(count))
    return [(at, at + length) for at in starts]


class Sheet(NamedTuple):
    """One input of the trunk, which many small views may share. They are all of one picture, since each would change
    what the trunk sees at the edges of the others."""

    views: list[View]
    boxes: list[Box]  # where each lies

    def size(self, side_step: int = 1) -> tuple[int, int]:
        _, _, rights, bottoms = zip(*self.boxes, strict=True)
        return -(-max(rights) // side_step) * side_step, -(-max(bottoms) // side_step) * side_step

    def halves(self) -> list[Sheet]:
        """Sheets with fewer words each, or none if there can be no such."""
        parts = [self.views[::2], self.views[1::2]] if len(self.views) > 1 else [[v] for v in self.views[0].halves()]
        return [sheet for views in parts for sheet in pack(views)]


def pack(views: list[View]) -> Iterator[Sheet]:
    """Lays one picture's views, each of at most `MAX_SIDE`, on shelves, tallest first."""
    waiting = sorted(((view.size, view) for view in views), key=lambda sized: -sized[0][1])
    while waiting:
        widest = max(width for (width, _), _ in waiting)
        widths = {min(math.ceil(widest * k / 32) * 32, MAX_SIDE) for k in SHEET_WIDTHS[: len(waiting) ** 2]}
        layouts = [_shelve(waiting, width) for width in sorted(widths)]
        sheet, waiting = min(layouts, key=lambda layout: (len(layout[1]), math.prod(layout[0].size())))
        yield sheet


_Sized = list[tuple[tuple[int, int], View]]


def _shelve(views: _Sized, width: int) -> tuple[Sheet, _Sized]:
    """Fills one sheet `width` wide. Also returns the views that did not fit."""
    gaps, sheet, rest = [(0, 0, width, MAX_SIDE)], Sheet([], []), []
    for (wide, tall), view in views:
        gap = min((gap for gap in gaps if gap[2] >= wide and gap[3] >= tall), default=None)
        if gap is None:
            rest.append(((wide, tall), view))
            continue
        gaps.remove(gap)
        y, x, gap_width, gap_height = gap
        gaps.append((y, x + wide + GUTTER, gap_width - wide - GUTTER, tall))
        gaps.append((y + tall + GUTTER, x, gap_width, gap_height - tall - GUTTER))
        sheet.views.append(view)
        sheet.boxes.append((x, y, x + wide, y + tall))
    return sheet, rest
