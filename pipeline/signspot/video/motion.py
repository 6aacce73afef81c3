"""How the picture moves: corners of a thumbnail are followed from frame to frame, by Lucas and Kanade's method.

Points are complex numbers, x + iy, so that a turn with a zoom is one factor.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

MOST_CORNERS, CORNER_SPACING = 200, 12
LEAST_CONTRAST = 24  # grey levels around a corner; below it there is only noise
WINDOW, LEVELS = 13, 3
ROUND_TRIP = 1.0  # pixels by which a corner may miss its start when it is followed back
MISFIT = 0.13  # of its contrast: the mean difference of grey levels around a corner that is found again
FEW = 4  # corners, which prove nothing
UNBROKEN = 0.3  # the least share of the corners that is found again, unless there was a cut
NEIGHBOURS = 8


class Shift(NamedTuple):
    """Turns, zooms and moves points. The fields may be arrays, with an entry for each point."""

    factor: complex = 1
    offset: complex = 0

    def __call__(self, points: np.ndarray | complex) -> np.ndarray:
        return np.multiply(self.factor, points) + self.offset

    def then(self, other: Shift) -> Shift:
        return Shift(other.factor * self.factor, other.factor * self.offset + other.offset)

    @property
    def inverse(self) -> Shift:
        return Shift(1 / self.factor, -self.offset / self.factor)

    def scaled(self, scale: float) -> Shift:
        """The same, for pictures that are `scale` times as large."""
        return Shift(self.factor, self.offset * scale)

    def warp(self, picture: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        factor, offset = complex(self.factor), complex(self.offset)
        matrix = np.array([[factor.real, -factor.imag, offset.real], [factor.imag, factor.real, offset.imag]])
        return cv2.warpAffine(picture, matrix, (shape[1], shape[0]), borderMode=cv2.BORDER_REPLICATE)

    @classmethod
    def between(cls, before: np.ndarray, after: np.ndarray, tolerance: float = 2) -> Shift:
        """The one that most pairs agree on. There must be one pair at least."""
        if len(before) >= FEW:
            matrix = cv2.estimateAffinePartial2D(_xy(before), _xy(after), ransacReprojThreshold=tolerance)[0]
            if matrix is not None and matrix[:, 0].any():
                return cls(complex(*matrix[:, 0]), complex(*matrix[:, 2]))
        return cls(1, complex(*np.median(_xy(after - before), 0)))


STILL = Shift()


@dataclass(frozen=True)
class Motion:
    """From one thumbnail, the start, through the frames between to the `latest`."""

    latest: np.ndarray
    before: np.ndarray  # where the corners that are still followed were at the start
    after: np.ndarray  # and where they are now
    steps: np.ndarray  # the last that each took
    at_start: int  # how many there were
    camera: Shift = STILL
    pace: Shift = STILL  # the camera's last step

    @classmethod
    def starting_at(cls, thumbnail: np.ndarray, earlier: Motion | None) -> Motion:
        """Each new corner is expected to go on as the nearest of the `earlier` ones did."""
        points = corners(thumbnail)
        if not (earlier and len(earlier.after) and len(points)):
            return cls(thumbnail, points, points, np.zeros_like(points), len(points))
        steps = earlier.steps[abs(points[:, None] - earlier.after).argmin(1)]
        return cls(thumbnail, points, points, steps, len(points), pace=earlier.pace)

    def continued(self, thumbnail: np.ndarray) -> Motion | None:
        """None after a cut. When its last corners leave the picture, the camera is taken to keep its pace."""
        if thumbnail.shape != self.latest.shape:
            return None
        if cv2.norm(thumbnail, self.latest, cv2.NORM_INF) < LEAST_CONTRAST / 2 and len(self.after):
            return replace(self, steps=0 * self.steps, pace=STILL)  # `latest` stays, so that a slow drift adds up
        moved, found, expected = follow(self.latest, thumbnail, self.after, self.steps)
        # Something near may sweep most corners away. But no cut lets others go on just as they went.
        going_on = (found & (abs(moved - self.after - self.steps) < abs(self.steps) / 2)).sum() >= NEIGHBOURS
        if found.sum() < (1 - UNBROKEN) * expected:  # the camera may have jerked
            jump, _ = cv2.phaseCorrelate(self.latest.astype(np.float32), thumbnail.astype(np.float32))
            again = follow(self.latest, thumbnail, self.after, complex(*jump))
            if again[1].sum() > found.sum():
                moved, found, expected = again
        if expected >= FEW and found.sum() < UNBROKEN * expected and not going_on:
            return None
        last, now = self.after[found], moved[found]
        pace = Shift.between(last, now) if found.any() else self.pace
        return Motion(thumbnail, self.before[found], now, now - last, self.at_start, self.camera.then(pace), pace)

    def near(self, points: np.ndarray) -> list[Shift]:
        """How the picture has moved around each of the start's `points`: near things pass faster than far ones."""
        if len(self.before) < NEIGHBOURS:
            return [self.camera] * len(points)
        nearest = abs(points[:, None] - self.before).argpartition(NEIGHBOURS - 1, 1)[:, :NEIGHBOURS]
        offsets, own = self.before[nearest] - points[:, None], (self.after - self.camera(self.before))[nearest]
        move, zoom = np.median(own.real, 1) + 1j * np.median(own.imag, 1), np.zeros(len(points), complex)
        for _ in range(3):  # least squares, in which the corners that go another way count for less each time
            weights = 1 / (1 + abs(own - move[:, None] - zoom[:, None] * offsets) ** 2)
            weights /= weights.sum(1, keepdims=True)
            middle, mean = (weights * offsets).sum(1), (weights * own).sum(1)
            spread = offsets - middle[:, None]
            zoom = (weights * spread.conj() * own).sum(1) / ((weights * abs(spread) ** 2).sum(1) + CORNER_SPACING)
            move = mean - zoom * middle
        return [
            Shift(self.camera.factor + extra, self.camera.offset + step - extra * point) if seen else self.camera
            for point, step, extra, seen in zip(points, move, zoom, inside(points, self.latest.shape), strict=True)
        ]


def corners(thumbnail: np.ndarray) -> np.ndarray:
    textured = cv2.compare(contrast(thumbnail, 5), np.full_like(thumbnail, LEAST_CONTRAST), cv2.CMP_GE)
    found = cv2.goodFeaturesToTrack(thumbnail, MOST_CORNERS, 0.005, CORNER_SPACING, mask=textured)
    return np.zeros(0, complex) if found is None else _complex(found)


def contrast(picture: np.ndarray, side: int) -> np.ndarray:
    """The range of grey levels around each pixel."""
    return cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8))


def follow(
    before: np.ndarray, after: np.ndarray, points: np.ndarray, steps: np.ndarray | complex = 0
) -> tuple[np.ndarray, np.ndarray, int]:
    """Where `points` have gone, which of them were found, and how many the expected `steps` keep in the picture."""
    if not len(points):
        return points, np.zeros(0, bool), 0
    moved, there, misfit = _flow(before, after, points, points + steps)
    returned, back, _ = _flow(after, before, moved, moved - steps)
    contrasts = contrast(before, WINDOW)[points.imag.astype(int), points.real.astype(int)]
    found = there & back & (misfit < MISFIT * (contrasts + LEAST_CONTRAST))
    found &= (abs(returned - points) < ROUND_TRIP) & inside(moved, after.shape)
    return moved, found, int(inside(points + steps, after.shape, WINDOW / 2).sum())


def inside(points: np.ndarray, shape: tuple[int, ...], margin: float = 0) -> np.ndarray:
    x, y = points.real, points.imag
    return (margin <= x) & (x < shape[1] - margin) & (margin <= y) & (y < shape[0] - margin)


def _flow(before: np.ndarray, after: np.ndarray, points: np.ndarray, guesses: np.ndarray) -> tuple[np.ndarray, ...]:
    moved, found, misfit = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        _xy(points),
        _xy(guesses),
        winSize=(WINDOW, WINDOW),
        maxLevel=LEVELS,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return _complex(moved), found.ravel() > 0, np.where(found, misfit, np.float32(np.inf)).ravel()


def _xy(points: np.ndarray) -> np.ndarray:
    return np.stack([points.real, points.imag], 1).astype(np.float32)


def _complex(points: np.ndarray) -> np.ndarray:
    return points.reshape(-1, 2) @ np.array([1, 1j])
