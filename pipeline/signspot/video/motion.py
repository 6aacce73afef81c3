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


@dataclass(frozen=True)
class Motion:
    """From one thumbnail, the start, through the frames between to the `latest`."""

    latest: np.ndarray
    before: np.ndarray  # where the corners that are still followed were at the start
    after: np.ndarray  # and where they are now
    at_start: int  # how many there were
    camera: Shift = Shift()  # noqa: RUF009  (it is immutable)
    pace: Shift = Shift()  # noqa: RUF009  (the camera's last step)

    @classmethod
    def starting_at(cls, thumbnail: np.ndarray, pace: Shift) -> Motion:
        points = corners(thumbnail)
        return cls(thumbnail, points, points, len(points), pace=pace if len(points) else Shift())

    def continued(self, thumbnail: np.ndarray) -> Motion | None:
        """None after a cut. When its last corners leave the picture, the camera is taken to keep its pace."""
        if thumbnail.shape != self.latest.shape:
            return None
        if cv2.norm(thumbnail, self.latest, cv2.NORM_INF) < LEAST_CONTRAST / 2 and len(self.after):
            return replace(self, pace=Shift())  # `latest` stays, so that a slow drift adds up
        moved, found, expected = follow(self.latest, thumbnail, self.after, self.pace)
        if expected and found.sum() < (1 - UNBROKEN) * expected:  # the camera may have jerked
            jump, _ = cv2.phaseCorrelate(self.latest.astype(np.float32), thumbnail.astype(np.float32))
            again = follow(self.latest, thumbnail, self.after, Shift(1, complex(*jump)))
            if again[1].sum() > found.sum():
                moved, found, expected = again
        if expected >= FEW and found.sum() < UNBROKEN * expected:
            return None
        pace = Shift.between(self.after[found], moved[found]) if found.any() else self.pace
        return Motion(thumbnail, self.before[found], moved[found], self.at_start, self.camera.then(pace), pace)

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
    before: np.ndarray, after: np.ndarray, points: np.ndarray, guess: Shift
) -> tuple[np.ndarray, np.ndarray, int]:
    """Where `points` have gone, which of them were found, and how many `guess` keeps in the picture."""
    if not len(points):
        return points, np.zeros(0, bool), 0
    moved, there = _flow(before, after, points, guess(points))
    returned, back = _flow(after, before, moved, guess.inverse(moved))
    found = there & back & (abs(returned - points) < ROUND_TRIP) & inside(moved, after.shape)
    return moved, found, int(inside(guess(points), after.shape, WINDOW / 2).sum())


def inside(points: np.ndarray, shape: tuple[int, ...], margin: float = 0) -> np.ndarray:
    x, y = points.real, points.imag
    return (margin <= x) & (x <= shape[1] - margin) & (margin <= y) & (y <= shape[0] - margin)


def _flow(before: np.ndarray, after: np.ndarray, points: np.ndarray, guesses: np.ndarray) -> tuple[np.ndarray, ...]:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        _xy(points),
        _xy(guesses),
        winSize=(WINDOW, WINDOW),
        maxLevel=LEVELS,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return _complex(moved), found.ravel() > 0


def _xy(points: np.ndarray) -> np.ndarray:
    return np.stack([points.real, points.imag], 1).astype(np.float32)


def _complex(points: np.ndarray) -> np.ndarray:
    return points.reshape(-1, 2) @ np.array([1, 1j])
