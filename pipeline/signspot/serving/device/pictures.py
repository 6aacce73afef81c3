"""`Pictures` on a device. They give what `HostPictures` give, up to rounding.

All the pictures and their halvings lie end to end in one tensor. So one chain of kernels samples any boxes or words of
any of them, and what a picture gives does not depend on where it lies.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch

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
        extents = boxes[:, 2:].clip(starts + 1, sizes) - starts
        sources = self._origins[depths, pastes.picture] + starts[:, 1] * sizes[:, 0] + starts[:, 0]
        targets = (pastes.sheet * height + pastes.target[:, 1]) * width + pastes.target[:, 0]
        sheets = torch.zeros(count, height, width, 3, dtype=torch.uint8, device=self._device)
        onto = _windows(targets, np.full(len(targets), width), pastes.target[:, 2:] - pastes.target[:, :2])
        self._resize(_windows(sources, sizes[:, 0], extents), onto, sheets.view(-1, 3).T)
        return sheets

    def unbend(self, pictures: np.ndarray, rails: np.ndarray, height: int = CROP_HEIGHT) -> torch.Tensor:
        count, _, width, _ = rails.shape
        depths = self._halved(pictures, shrinkage(rails, height))
        rails = rails * np.float32(0.5 ** depths[:, None, None, None]) - np.float32(0.5)  # whole at a pixel's centre
        top, bottom = sent(rails.transpose(1, 3, 0, 2).astype(np.float32), self._device)[:, :, :, None]
        windows = sent(self._whole(pictures, depths), self._device)[:, :, None, None]
        across = sent((np.arange(height, dtype=np.float32)[:, None] + 0.5) / height, self._device)
        crops = torch.empty(count, height, width, 3, dtype=torch.uint8, device=self._device)
        for start in range(0, count, step := max(MOST_POINTS // (height * width), 1)):
            part = slice(start, start + step)
            points = torch.lerp(top[:, part], bottom[:, part], across)
            crops[part] = self._bilinear(points, windows[:, part]).permute(1, 2, 3, 0)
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
        places = zip(self._origins[0].tolist(), self.sizes.tolist(), strict=True)
        return [self._planes[:, at : at + w * h].view(3, h, w) for at, (w, h) in places]

    def _whole(self, pictures: np.ndarray, depths: np.ndarray | int) -> np.ndarray:
        sizes = self.sizes[pictures] >> np.reshape(depths, (-1, 1))
        return _windows(self._origins[depths, pictures], sizes[:, 0], sizes)

    def _halved(self, pictures: np.ndarray, shrinkages: np.ndarray) -> np.ndarray:
        """The depth at which to sample each of `pictures`. Makes those that are still missing."""
        depths, had = halvings(shrinkages, self.sizes[pictures]), self._depths.copy()
        np.maximum.at(self._depths, pictures, depths)
        for depth in range(1, self._depths.max(initial=0) + 1):
            if len(missing := np.flatnonzero((had < depth) & (depth <= self._depths))):
                above, below = self._whole(missing, depth - 1), self._whole(missing, depth)
                above[2:] = 2 * below[2:]  # without an odd last row or column, so that each point averages four pixels
                self._resize(above, below, self._planes)
        return depths

    def _resize(self, sources: np.ndarray, targets: np.ndarray, out: torch.Tensor) -> None:
        """Stretches windows of the pictures over windows of `out` (3, pixels)."""
        areas = targets[2] * targets[3]
        table = sent(np.vstack([areas.cumsum() - areas, sources, targets]), self._device)
        total = int(areas.sum())
        for start in range(0, total, MOST_POINTS):
            pixels = torch.arange(start, min(start + MOST_POINTS, total), device=self._device)
            columns = table[:, torch.searchsorted(table[0], pixels, right=True) - 1]
            within, source, (origin, pitch, width, _) = pixels - columns[0], columns[1:5], columns[5:]
            x, y = cells = torch.stack([within % width, within // width])
            points = (cells + 0.5) * (source[2:] / columns[7:]) - 0.5
            out[:, origin + y * pitch + x] = self._bilinear(points, source)

    def _bilinear(self, points: torch.Tensor, windows: torch.Tensor) -> torch.Tensor:
        """uint8 (3, ...) at `points` (2, ...) of their `windows`. Not `grid_sample`, which needs pictures in float."""
        points = torch.minimum(points.clamp(min=0), windows[2:] - 1)
        x, y = torch.stack([points, points.ceil()], 1).long()
        corners, (right, down) = self._planes[:, (windows[0] + y * windows[1])[:, None] + x].float(), points.frac()
        rows = torch.lerp(corners[:, :, 0], corners[:, :, 1], right)
        return (torch.lerp(rows[:, 0], rows[:, 1], down) + 0.5).to(torch.uint8)


def _windows(origins: np.ndarray, pitches: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Boxes in a run of pixels, as (4, n): where each starts, the step from row to row, its width and its height."""
    return np.vstack([origins, pitches, sizes.T])
