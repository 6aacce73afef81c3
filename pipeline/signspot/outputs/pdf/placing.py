"""Where each word's invisible text lies.

Programs that extract text form lines and columns again, from baselines and font sizes. So the words of a straight line
all get its height, and what is nearly level is laid quite level.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from signspot.geometry.contour_fitting import contour_of
from signspot.geometry.contours import midline
from signspot_client import Word

STRAIGHT = 1.6  # a line is straight if it is no higher than its highest word by this factor
NEARLY_LEVEL = 1.4  # a line or a word is levelled if a level band around it is no higher by this factor
MOST_SLOPE = 0.15  # of a word that is levelled
LEAST_SPACE = 0.18  # in heights: pdftotext runs words together below 0.15
MOST_TRIM = 0.3  # of a word's length, at each end
LEAST_SIZE = 1.0  # in pixels: readers skip text that has none


class Place(NamedTuple):
    """A rectangle in the picture's pixels, by its bottom left corner and the two sides that start there."""

    corner: np.ndarray
    along: np.ndarray
    up: np.ndarray

    @property
    def level(self) -> bool:
        """Or turned by quarters."""
        return not self.along.all()

    @property
    def height(self) -> float:
        return float(np.hypot(*self.up))

    def with_height(self, height: float) -> Place:
        """About the same middle."""
        up = self.up * height / self.height
        return Place(self.corner + (self.up - up) / 2, self.along, up)


def places_of(lines: Sequence[Sequence[Word]]) -> list[Place]:
    """One for each word. A line may start right where the last one ends, so all are spaced together."""
    return _spaced([_levelled(place) for line in lines for place in _along_line(line)])


def _along_line(line: Sequence[Word]) -> list[Place]:
    """A curved word gets the rectangle around it, along its chord."""
    contours = np.array([contour_of(np.array(word.polygon)) for word in line], float)
    alone = [_around(contour, _direction(contour[None])) for contour in contours]
    direction = _direction(contours)
    height = _around(contours, direction).height
    if height <= STRAIGHT * max(place.height for place in alone):
        if _around(contours, _quartered(direction)).height <= NEARLY_LEVEL * height:
            direction = _quartered(direction)
        return [_around(contour, direction, contours).with_height(height) for contour in contours]
    return alone


def _spaced(places: list[Place]) -> list[Place]:
    """Shortened where their outlines leave too little of the space between them."""
    lacking = [0.0]
    for before, after in pairwise(places):
        gap, height = after.corner - before.corner - before.along, max(before.height, after.height)
        adjoins = np.abs(gap).max() < height
        lacking.append(adjoins * max(LEAST_SPACE * height - gap @ _quartered(before.along), 0))
    trimmed = []
    for (corner, along, up), lacks in zip(places, pairwise([*lacking, 0.0]), strict=True):
        start, end = np.minimum(np.divide(lacks, 2 * np.abs(along).max()), MOST_TRIM)
        trimmed.append(Place(corner + start * along, (1 - start - end) * along, up))
    return trimmed


def _direction(contours: np.ndarray) -> np.ndarray:
    """From the first word's start to the last one's end."""
    chord = midline(contours[-1])[-1] - midline(contours[0])[0]
    return chord / np.hypot(*chord) if chord.any() else np.array([1.0, 0.0])


def _quartered(direction: np.ndarray) -> np.ndarray:
    """The nearest of right, down, left and up."""
    return np.sign(direction) * (np.arange(2) == np.abs(direction).argmax())


def _upward(direction: np.ndarray) -> np.ndarray:
    return np.array([direction[1], -direction[0]])


def _around(points: np.ndarray, direction: np.ndarray, band: np.ndarray | None = None) -> Place:
    """As long as `points`, and as high as `band` if that is given."""
    up = _upward(direction)
    ahead, above = points @ direction, (points if band is None else band) @ up
    length, height = max(np.ptp(ahead), LEAST_SIZE), max(np.ptp(above), LEAST_SIZE)
    return Place(ahead.min() * direction + above.min() * up, length * direction, height * up)


def _levelled(place: Place) -> Place:
    """Turned about its centre, if that moves its ends little."""
    direction = _quartered(place.along)
    length, rise = place.along @ direction, abs(place.along @ _upward(direction))
    if rise > min((NEARLY_LEVEL - 1) * place.height, MOST_SLOPE * length):
        return place
    along, up = length * direction, place.height * _upward(direction)
    return Place(place.corner + (place.along + place.up - along - up) / 2, along, up)
