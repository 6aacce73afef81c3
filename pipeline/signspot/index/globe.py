"""Distances on the Earth. Places are points in space, so the poles and the 180th meridian are no special cases."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from signspot_client import Location

RADIUS = 6_371_009  # metres, on average

Point = tuple[float, float, float]  # in metres from the Earth's centre
Cell = tuple[int, ...]  # a cube in a grid of them


def point_of(location: Location) -> Point:
    latitude, longitude = math.radians(location.latitude), math.radians(location.longitude)
    from_axis = RADIUS * math.cos(latitude)
    return from_axis * math.cos(longitude), from_axis * math.sin(longitude), RADIUS * math.sin(latitude)


def cell_of(point: Point, side: float) -> Cell:
    return int(point[0] // side), int(point[1] // side), int(point[2] // side)


class Circle(NamedTuple):
    centre: Point
    metres: float

    @property
    def chord(self) -> float:
        """The radius as a straight line."""
        return 2 * RADIUS * math.sin(self.metres / RADIUS / 2) if self.metres < math.pi * RADIUS else math.inf

    def squared_chord_to(self, point: Point) -> float:
        x, y, z = point[0] - self.centre[0], point[1] - self.centre[1], point[2] - self.centre[2]
        return x * x + y * y + z * z

    def holds(self, point: Point) -> bool:
        return self.squared_chord_to(point) <= self.chord**2

    def metres_to(self, point: Point) -> float:
        return 2 * RADIUS * math.asin(min(math.sqrt(self.squared_chord_to(point)) / RADIUS / 2, 1))

    def cells(self, side: float) -> Iterator[Cell]:
        """Those that may hold a part of it."""
        spans = (range(int((at - self.metres) // side), int((at + self.metres) // side) + 1) for at in self.centre)
        return product(*spans)
