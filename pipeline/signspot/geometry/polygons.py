"""Overlaps between polygons, however degenerate."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

MOSTLY = 0.7
# Every fifth point of each edge: overlaps barely change, and take half the time.
_COARSE = [0, 5, 10, 15, 16, 21, 26, 31]


def region(points: ArrayLike) -> shapely.Geometry:
    """The area inside any list of points: both lobes of a bow tie, and nothing for a point or a line."""
    points = np.asarray(points, float)
    return _valid(shapely.Polygon(points)) if len(points) >= 3 else shapely.Polygon()


def contour_regions(contours: np.ndarray) -> np.ndarray:
    regions = shapely.polygons(contours[:, _COARSE])
    broken = ~shapely.is_valid(regions)
    regions[broken] = _valid(regions[broken])
    return regions


def _valid(regions: shapely.Geometry | np.ndarray) -> np.ndarray:
    return shapely.make_valid(regions, method="structure", keep_collapsed=False)


class Overlaps(NamedTuple):
    """Pairs of regions that share some area, with `first < second`."""

    first: np.ndarray
    second: np.ndarray
    iou: np.ndarray
    cover: np.ndarray  # the share of the smaller one that lies under the larger

    @classmethod
    def among(cls, regions: np.ndarray | Sequence[shapely.Geometry]) -> Overlaps:
        regions = np.asarray(regions, object)
        first, second = shapely.STRtree(regions).query(regions)
        first, second = first[first < second], second[first < second]
        shared = shapely.area(shapely.intersection(regions[first], regions[second]))
        first, second, shared = first[shared > 0], second[shared > 0], shared[shared > 0]
        areas = shapely.area(regions)
        union = areas[first] + areas[second] - shared
        return cls(first, second, shared / union, shared / np.minimum(areas[first], areas[second]))

    def winners(self, order: np.ndarray, clash: np.ndarray) -> np.ndarray:
        """Greedy suppression. For each region in `order`, best first: itself, or the better one that it clashes with.

        `clash` says which of the pairs do.
        """
        rivals: dict[int, list[int]] = {}
        for a, b in zip(self.first[clash].tolist(), self.second[clash].tolist(), strict=True):
            rivals.setdefault(a, []).append(b)
            rivals.setdefault(b, []).append(a)
        beaten_by: dict[int, int] = {}
        for index in order.tolist():
            if beaten_by.setdefault(index, index) == index:
                for rival in rivals.get(index, ()):
                    beaten_by.setdefault(rival, index)
        return np.array([beaten_by[index] for index in order.tolist()], int)


def covered_by(regions: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Whether one of `others` lies over most of each region."""
    own, other = shapely.STRtree(others).query(regions)
    covered = shapely.area(shapely.intersection(regions[own], others[other])) > MOSTLY * shapely.area(regions[own])
    return np.bincount(own[covered], minlength=len(regions)) > 0
