"""`Pictures` on a device. They give what `HostPictures` give, up to rounding.

All the pictures and their halvings lie end to end in one tensor. So one chain of kernels unbends any words of any of
them, and what a picture gives does not depend on where it lies.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F

from signspot.geometry.pictures import Pastes, halvings
from signspot.geometry.rails import CROP_HEIGHT, shrinkage
from signspot.serving.device.transfers import sent

MOST_POINTS = 3_000_000  # sampled at once, since each takes some 200 bytes meanwhile


class DevicePictures:
    def __init__(self, pictures: Sequence[torch.Tensor], device: torch.device) -> None:
        """`pictures` are uint8 (3, height, width)."""
        self._device = device
        self.sizes = np.array([picture.shape[:0:-1] for picture in pictures], int).reshape(-1, 2)
        areas = (self.sizes >> np.arange(int(self.sizes.max(initial=1)).bit_length())[:, None, None]).prod(2)
        self._origins = (areas.cumsum() - areas.ravel()).reshape(areas.shape)  # by depth and picture
        self._depths = np.zeros(len(pictures), int)  # how often each has been halved so far
        self._planes = torch.empty(3, int(areas.sum()), dtype=torch.uint8, device=device)
        if pictures:
            self._planes[:, : int(areas[0].sum())] = torch.cat([picture.reshape(3, -1) for picture in pictures], 1)

    def sheets(self, pastes: Pastes, count: int, width: int, height: int) -> torch.Tensor:
        depths = self._halved(pastes.picture, pastes.shrinkage)
        sizes, boxes = self.sizes[pastes.picture] >> depths[:, None], pastes.source >> depths[:, None]
        starts = boxes[:, :2].clip(0, sizes - 1)
        stops = boxes[:, 2:].clip(starts + 1, sizes)
        sheets = torch.zeros(count, height, width, 3, dtype=torch.uint8, device=self._device)
        rows = np.column_stack([pastes.sheet, pastes.picture, depths, starts, stops, pastes.target]).tolist()
        for sheet, picture, depth, x0, y0, x1, y1, left, top, right, bottom in rows:
            target = sheets[sheet, top:bottom, left:right].permute(2, 0, 1)
            _resize(self._level(picture, depth)[:, y0:y1, x0:x1], target)
        return sheets

    def unbend(self, pictures: np.ndarray, rails: np.ndarray, height: int = CROP_HEIGHT) -> torch.Tensor:
        count, _, width, _ = rails.shape
        depths = self._halved(pictures, shrinkage(rails, height))
        rails = rails * np.float32(0.5 ** depths[:, None, None, None]) - np.float32(0.5)  # whole at a pixel's centre
        top, bottom = sent(rails.transpose(1, 3, 0, 2).astype(np.float32), self._device)[:, :, :, None]
        sizes = self.sizes[pictures] >> depths[:, None]
        levels = sent(np.vstack([self._origins[depths, pictures], sizes.T]), self._device)[:, :, None, None]
        across = sent((np.arange(height, dtype=np.float32)[:, None] + 0.5) / height, self._device)
        crops = torch.empty(count, height, width, 3, dtype=torch.uint8, device=self._device)
        for start in range(0, count, step := max(MOST_POINTS // (height * width), 1)):
            part = slice(start, start + step)
            points = torch.lerp(top[:, part], bottom[:, part], across)
            crops[part] = self._bilinear(points, levels[:, part]).permute(1, 2, 3, 0)
        return crops

    def colours(self, pictures: np.ndarray, points: np.ndarray) -> np.ndarray:
        x, y = (points[..., axis].clip(0, self.sizes[pictures, axis, None] - 1).astype(int) for axis in (0, 1))
        places = self._origins[0, pictures, None] + y * self.sizes[pictures, :1] + x
        return self._planes[:, sent(places, self._device)].cpu().numpy().transpose(1, 2, 0)

    def turned(self, turns: np.ndarray) -> DevicePictures:
        if not turns.any():
            return self
        pairs = zip(self._each(), turns.tolist(), strict=True)
        return DevicePictures([picture.rot90(turn, (1, 2)) for picture, turn in pairs], self._device)

    def within(self, boxes: np.ndarray) -> DevicePictures:
        pairs = zip(self._each(), boxes.tolist(), strict=True)
        return DevicePictures([picture[:, y0:y1, x0:x1] for picture, (x0, y0, x1, y1) in pairs], self._device)

    def _each(self) -> list[torch.Tensor]:
        return [self._level(picture, 0) for picture in range(len(self.sizes))]

    def _level(self, picture: int, depth: int) -> torch.Tensor:
        origin, (width, height) = int(self._origins[depth, picture]), (self.sizes[picture] >> depth).tolist()
        return self._planes[:, origin : origin + width * height].view(3, height, width)

    def _halved(self, pictures: np.ndarray, shrinkages: np.ndarray) -> np.ndarray:
        """The depth at which to sample each of `pictures`. Makes those that are still missing."""
        depths, had = halvings(shrinkages, self.sizes[pictures]), self._depths.copy()
        np.maximum.at(self._depths, pictures, depths)
        for picture in np.flatnonzero(self._depths > had).tolist():
            for depth in range(had[picture], self._depths[picture]):
                above, below = self._level(picture, depth), self._level(picture, depth + 1)
                _, height, width = below.shape
                for top in range(0, height, step := max(MOST_POINTS // width, 1)):
                    bottom = min(top + step, height)
                    _resize(above[:, 2 * top : 2 * bottom, : 2 * width], below[:, top:bottom])
        return depths

    def _bilinear(self, points: torch.Tensor, levels: torch.Tensor) -> torch.Tensor:
        """uint8 (3, ...) at `points` (2, ...) of `levels` (3, ...): where each starts, its width and its height.

        Not `grid_sample`, which takes only pictures of one size, in float.
        """
        points = torch.minimum(points.clamp(min=0), levels[1:] - 1)
        x, y = torch.stack([points, points.ceil()], 1).long()
        corners, (right, down) = self._planes[:, (levels[0] + y * levels[1])[:, None] + x].float(), points.frac()
        rows = torch.lerp(corners[:, :, 0], corners[:, :, 1], right)
        return (torch.lerp(rows[:, 0], rows[:, 1], down) + 0.5).to(torch.uint8)


def _resize(source: torch.Tensor, target: torch.Tensor) -> None:
    """Both are uint8 (3, height, width). To half the size, this averages four pixels."""
    target.copy_(F.interpolate(source[None].float(), target.shape[1:], mode="bilinear")[0].add_(0.5))
