"""Parts of a photo at chosen scales, packed into sheets for the trunk."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from signspot.networks.interface import MAX_SIDE

GUTTER = 8
TILE_OVERLAP = 192


class View(NamedTuple):
    """A box in the photo's pixels, and how much it is enlarged."""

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
        return [View(left, top, right, bottom, self.scale) for top, bottom in down for left, right in across]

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
    return [(at, at + length) for at in np.linspace(start, stop - length, count).astype(int).tolist()]


class Pyramid:
    """A photo and its halvings, which are made when first needed. Halving is far quicker than general averaging."""

    def __init__(self, image: np.ndarray) -> None:
        self.height, self.width = image.shape[:2]
        self._levels = [image]

    def whole(self, scale: float) -> View:
        return View(0, 0, self.width, self.height, scale)

    def render(self, view: View) -> np.ndarray:
        depth = 0
        while view.scale * 2**depth < 0.55 and min(self._levels[depth].shape[:2]) > 1:
            depth += 1
            if depth == len(self._levels):
                above = self._levels[-1]
                even = above[: above.shape[0] // 2 * 2, : above.shape[1] // 2 * 2]
                self._levels.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        level = self._levels[depth]
        left, top = min(view.left >> depth, level.shape[1] - 1), min(view.top >> depth, level.shape[0] - 1)
        part = level[top : max(view.bottom >> depth, top + 1), left : max(view.right >> depth, left + 1)]
        return cv2.resize(part, view.size, interpolation=cv2.INTER_LINEAR)


@dataclass
class Sheet:
    """One input of the trunk. Many small views share it, because each call has a cost of its own."""

    views: list[View]
    corners: np.ndarray  # (views, 2): where each view's top left lies

    @cached_property
    def boxes(self) -> np.ndarray:
        return np.concatenate([self.corners, self.corners + [view.size for view in self.views]], 1)

    def owners(self, contours: np.ndarray) -> np.ndarray:
        """The view under each contour's centre, or -1."""
        centres, boxes = contours.mean(1)[:, None], self.boxes
        inside = ((centres >= boxes[:, :2]) & (centres <= boxes[:, 2:])).all(2)
        return np.where(inside.any(1), inside.argmax(1), -1)

    def render(self, photo: Pyramid, side_step: int) -> np.ndarray:
        boxes = self.boxes
        width, height = -(-boxes[:, 2:].max(0) // side_step) * side_step
        pixels = np.zeros((height, width, 3), np.uint8)
        for view, (left, top, right, bottom) in zip(self.views, boxes.tolist(), strict=True):
            pixels[top:bottom, left:right] = photo.render(view)
        return pixels


def pack(views: list[View]) -> Iterator[Sheet]:
    """Lays views, each of at most `MAX_SIDE`, on shelves, tallest first."""
    waiting = sorted(views, key=lambda view: -view.size[1])
    while waiting:
        widest = max(view.size[0] for view in waiting)
        layouts = [_shelve(waiting, min(math.ceil(widest * k / 32) * 32, MAX_SIDE)) for k in (1, 1.3, 1.7, 2.2, 4)]
        sheet, waiting = min(layouts, key=lambda layout: (len(layout[1]), layout[0].boxes[:, 2:].max(0).prod()))
        yield sheet


def _shelve(views: list[View], width: int) -> tuple[Sheet, list[View]]:
    """Fills one sheet `width` wide. Also returns the views that did not fit."""
    gaps, placed, corners, rest = [(0, 0, width, MAX_SIDE)], [], [], []
    for view in views:
        wide, tall = view.size
        gap = min((g for g in gaps if g[2] >= wide and g[3] >= tall), key=lambda g: (g[1], g[0]), default=None)
        if gap is None:
            rest.append(view)
            continue
        gaps.remove(gap)
        x, y, gap_width, gap_height = gap
        gaps.append((x + wide + GUTTER, y, gap_width - wide - GUTTER, tall))
        gaps.append((x, y + tall + GUTTER, gap_width, gap_height - tall - GUTTER))
        placed.append(view)
        corners.append((x, y))
    return Sheet(placed, np.array(corners)), rest
