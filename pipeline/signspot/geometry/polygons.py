"""Polygons of any shape, however degenerate, as other spotters and data sets give them."""

from __future__ import annotations

import numpy as np
import shapely
from numpy.typing import ArrayLike

from signspot.geometry.overlaps import Overlaps


def region(points: ArrayLike) -> shapely.Geometry:
    """The area inside any list of points: both lobes of a bow tie, and nothing for a point or a line."""
    points = np.asarray(points, float)
    if len(points) < 3:
        return shapely.Polygon()
    return shapely.make_valid(shapely.Polygon(points), method="structure", keep_collapsed=False)


def region_overlaps(regions: np.ndarray) -> Overlaps:
    first, second = shapely.STRtree(regions).query(regions)
    first, second = first[first < second], second[first < second]
    shared = shapely.area(shapely.intersection(regions[first], regions[second]))
    return Overlaps.of(first, second, shared, shapely.area(regions))
