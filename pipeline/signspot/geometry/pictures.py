"""The one interface through which the steps touch pixels, and its implementation on the host."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np

from signspot.geometry.rails import CROP_HEIGHT, rails_of, shrinkage

Pixels = Any  # uint8 (n, height, width, 3), wherever the pictures are. The steps only pass them on to a network

MAX_SHRINKAGE = 1.8  # past this, bilinear sampling skips pixels and strokes alias
REMAP_LIMIT = 32_766  # the longest side that OpenCV's remap takes
ROTATIONS = (cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE)


class Pastes(NamedTuple):
    """Boxes of pictures, each resized onto a box of a sheet. Boxes (n, 4) are whole pixels."""

    sheet: np.ndarray
    picture: np.ndarray
    source: np.ndarray
    target: np.ndarray

    @property
    def shrinkage(self) -> np.ndarray:
        return ((self.source[:, 2:] - self.source[:, :2]) / (self.target[:, 2:] - self.target[:, :2])).max(1)


class Pictures(Protocol):
    """A batch of RGB pictures. Sampling is bilinear, after `halvings`; past its edge a picture repeats its border."""

    sizes: np.ndarray  # (pictures, 2): width, height

    def sheets(self, pastes: Pastes, count: int, width: int, height: int) -> Pixels:
        """Inputs for the trunk, black where nothing is pasted."""

    def unbend(self, pictures: np.ndarray, rails: np.ndarray, height: int = CROP_HEIGHT) -> Pixels:
        """A crop of each of `pictures` (n,), between its `rails` (n, 2, width, 2)."""

    def colours(self, pictures: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The pixels uint8 (n, k, 3) under a few `points` (n, k, 2). Nothing else comes back from a device."""

    def turned(self, turns: np.ndarray) -> Pictures:
        """The same batch, with each picture given so many quarter turns anticlockwise."""

    def within(self, boxes: np.ndarray) -> Pictures:
        """A batch of one box (4,) of each picture. The boxes are whole pixels, lie inside, and are not empty."""


def halvings(shrinkage: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """How often pictures of `sizes` are halved before they are sampled at one point in `shrinkage` pixels."""
    wanted = np.ceil(np.log2(np.maximum(shrinkage / MAX_SHRINKAGE, 1)))
    return np.minimum(wanted, np.log2(sizes.min(1))).astype(int)


class _Pyramid:
    """A picture and its halvings, which are made when first needed. Halving is far quicker than general averaging."""

    def __init__(self, image: np.ndarray) -> None:
        self._levels = [image]

    def __getitem__(self, depth: int) -> np.ndarray:
        while len(self._levels) <= depth:
            above = self._levels[-1]
            even = above[: above.shape[0] // 2 * 2, : above.shape[1] // 2 * 2]
            self._levels.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return self._levels[depth]


class HostPictures:
    def __init__(self, images: Sequence[np.ndarray | _Pyramid]) -> None:
        self._pyramids = [image if isinstance(image, _Pyramid) else _Pyramid(image) for image in images]
        self.sizes = np.array([pyramid[0].shape[1::-1] for pyramid in self._pyramids])

    def sheets(self, pastes: Pastes, count: int, width: int, height: int) -> np.ndarray:
        sheets = np.zeros((count, height, width, 3), np.uint8)
        depths = halvings(pastes.shrinkage, self.sizes[pastes.picture])
        starts, stops = self._windows(pastes.picture, depths, pastes.source >> depths[:, None])
        columns = (pastes.sheet, pastes.picture, depths, starts, stops, pastes.target)
        for sheet, picture, depth, (x0, y0), (x1, y1), (left, top, right, bottom) in _rows(*columns):
            part, size = self._pyramids[picture][depth][y0:y1, x0:x1], (right - left, bottom - top)
            cv2.resize(part, size, sheets[sheet, top:bottom, left:right])
        return sheets

    def unbend(self, pictures: np.ndarray, rails: np.ndarray, height: int = CROP_HEIGHT) -> np.ndarray:
        count, _, width, _ = rails.shape
        depths = halvings(shrinkage(rails, height), self.sizes[pictures])
        rails = rails * np.float32(0.5 ** depths[:, None, None, None]) - np.float32(0.5)  # whole at a pixel's centre
        # Only each word's own window goes to remap, thinned if even that is too large.
        x, y = rails[..., 0].reshape(count, 2 * width), rails[..., 1].reshape(count, 2 * width)
        boxes = np.stack([x.min(1), y.min(1), x.max(1) + 2, y.max(1) + 2], 1).astype(int)
        starts, stops = self._windows(pictures, depths, boxes)
        steps = (stops - starts).max(1) // REMAP_LIMIT + 1
        rails = rails.reshape(count, 2, 2 * width) - np.tile(np.float32(starts), width)[:, None]
        rails /= steps.astype(np.float32)[:, None, None]
        tops, downs = rails[:, 0], rails[:, 1] - rails[:, 0]
        across = ((np.arange(height, dtype=np.float32) + 0.5) / height)[:, None]
        crops, grid = np.empty((count, height, width, 3), np.uint8), np.empty((height, 2 * width), np.float32)
        for row, (picture, depth, (x0, y0), (x1, y1), step) in enumerate(_rows(pictures, depths, starts, stops, steps)):
            np.add(np.multiply(across, downs[row], grid), tops[row], grid)
            window = self._pyramids[picture][depth][y0:y1:step, x0:x1:step]
            cv2.remap(window, grid.reshape(height, width, 2), None, cv2.INTER_LINEAR, crops[row], cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
        return crops

    def colours(self, pictures: np.ndarray, points: np.ndarray) -> np.ndarray:
        colours = np.empty((*points.shape[:2], 3), np.uint8)
        x, y = (points[..., axis].clip(0, self.sizes[pictures, axis, None] - 1).astype(int) for axis in (0, 1))
        for picture in set(pictures.tolist()):
            own = pictures == picture
            colours[own] = self._pyramids[picture][0][y[own], x[own]]
        return colours

    def turned(self, turns: np.ndarray) -> HostPictures:
        pairs = zip(self._pyramids, turns.tolist(), strict=True)
        return HostPictures([cv2.rotate(each[0], ROTATIONS[turn - 1]) if turn else each for each, turn in pairs])

    def within(self, boxes: np.ndarray) -> HostPictures:
        pairs = zip(self._pyramids, boxes.tolist(), strict=True)
        return HostPictures([each[0][top:bottom, left:right] for each, (left, top, right, bottom) in pairs])

    def _windows(self, pictures: np.ndarray, depths: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The starts and stops of `boxes`, each with at least one pixel of its halved picture."""
        starts = boxes[:, :2].clip(0, (self.sizes[pictures] >> depths[:, None]) - 1)
        return starts, np.maximum(boxes[:, 2:], starts + 1)


def _rows(*columns: np.ndarray) -> Any:
    return zip(*(column.tolist() for column in columns), strict=True)


def unbend(
    image: np.ndarray, contours: np.ndarray, width: int, height: int = CROP_HEIGHT, margin: float = 0.0
) -> np.ndarray:
    """Crops of one RGB image for contours (n, 32, 2), with `margin` of the word's size on each side."""
    return HostPictures([image]).unbend(np.zeros(len(contours), int), rails_of(contours, width, margin, margin), height)
