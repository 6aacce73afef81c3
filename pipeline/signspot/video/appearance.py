"""Where a word lies in a frame and what it looks like there, so that it can be found again without being read."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from signspot.video.motion import Shift, inside
from signspot_client import Word

PATCH_HEIGHT, LONGEST_PATCH = 14, 280  # pixels
BLURRY = 0.85  # the least correlation that blur and perspective explain
END_ROOM, SIDE_ROOM = 0.7, 0.05  # in a word's heights: with less up to the frame's edge, that may have cut it


class Slot(NamedTuple):
    """A word's rectangle, at any angle."""

    centre: complex
    axis: complex  # from the word's start to its end
    height: float

    @classmethod
    def of(cls, word: Word) -> Slot:
        points = np.array(word.polygon) @ np.array([1, 1j])
        half = len(points) // 2
        way = points[half - 1] + points[half] - points[0] - points[-1] or 1
        way /= abs(way)
        level = points / way
        low, high = complex(level.real.min(), level.imag.min()), complex(level.real.max(), level.imag.max())
        return cls((low + high) / 2 * way, max((high - low).real, 1) * way, max((high - low).imag, 1))

    def moved(self, shift: Shift) -> Slot:
        return Slot(complex(shift(self.centre)), self.axis * shift.factor, self.height * abs(shift.factor))

    def outline(self, ends: float = 0, sides: float = 0) -> np.ndarray:
        """Its corners, with room around it in its own heights."""
        way = self.axis / abs(self.axis)
        along, across = self.axis / 2 + ends * self.height * way, (0.5 + sides) * self.height * way * 1j
        return self.centre + np.array([-along - across, along - across, along + across, across - along])

    def holds(self, points: np.ndarray, room: float) -> np.ndarray:
        level = (points - self.centre) * abs(self.axis) / self.axis
        return (abs(level.real) < abs(self.axis) / 2 + room * self.height) & (
            abs(level.imag) < (0.5 + room) * self.height
        )

    def is_clear_of_edges(self, box: tuple[int, ...]) -> bool:
        left, top, right, bottom = box
        return bool(inside(self.outline(END_ROOM, SIDE_ROOM) - complex(left, top), (bottom - top, right - left)).all())


class Likeness(NamedTuple):
    slot: Slot
    whole: float  # the correlation of the two patches, of which 1 is the most
    patches: tuple[np.ndarray, np.ndarray]

    @property
    def weakest(self) -> float:
        """The correlation of the least alike stretch as wide as a letter, against that of the usual one.

        Blur and perspective lower all stretches, and another letter only one. One that is blank in both is alike.
        """
        a, b = (patch.astype(float) for patch in self.patches)
        side = min(PATCH_HEIGHT * 2 // 3, a.shape[1])
        mean_a, mean_b, aa, bb, ab = (
            np.convolve(each.mean(0), np.ones(side) / side, "valid") for each in (a, b, a * a, b * b, a * b)
        )
        floor = 0.1 * a.std() * b.std() + 1
        spreads = np.sqrt(abs((aa - mean_a**2) * (bb - mean_b**2)))
        stretches = (ab - mean_a * mean_b + floor) / (spreads + floor)
        return float(stretches.min() / max(np.median(stretches), BLURRY))


class Pyramid:
    """A grey frame at halving sizes, so that a patch of any word is cut without aliasing."""

    def __init__(self, grey: np.ndarray) -> None:
        self._levels = [grey]

    def patch(self, slot: Slot) -> np.ndarray:
        width = min(max(round(PATCH_HEIGHT * abs(slot.axis) / slot.height), 4), LONGEST_PATCH)
        return self._cut(slot, width, 0)

    def find(self, patch: np.ndarray, near: Slot, reach: float) -> Likeness:
        """The best match within `reach` of the word's heights."""
        margin, width = round(reach * PATCH_HEIGHT), patch.shape[1]
        around = self._cut(near, width, margin)
        _, whole, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(around, patch, cv2.TM_CCOEFF_NORMED))
        along, across = _steps(near, width)
        slot = near._replace(centre=near.centre + (x - margin) * along + (y - margin) * across)
        return Likeness(slot, whole, (patch, around[y : y + PATCH_HEIGHT, x : x + width]))

    def _cut(self, slot: Slot, width: int, margin: int) -> np.ndarray:
        level = max(math.floor(math.log2(slot.height / PATCH_HEIGHT) + 0.5), 0)
        while len(self._levels) <= level:
            self._levels.append(cv2.pyrDown(self._levels[-1]))
        size, (along, across) = (width + 2 * margin, PATCH_HEIGHT + 2 * margin), _steps(slot, width)
        corner = slot.centre - (size[0] - 1) / 2 * along - (size[1] - 1) / 2 * across
        columns = np.array([along, across, corner]) / 2**level
        flags, matrix = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, np.stack([columns.real, columns.imag])
        return cv2.warpAffine(self._levels[level], matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _steps(slot: Slot, width: int) -> tuple[complex, complex]:
    """In the frame, from one pixel of a patch to the next along the word and across it."""
    return slot.axis / width, 1j * slot.axis / abs(slot.axis) * slot.height / PATCH_HEIGHT
