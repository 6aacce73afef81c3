"""Frames lines of ink as the pipeline's strips frame them: off centre, wobbling, among other lines and rules."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor

from signspot.geometry.rails import CROP_HEIGHT
from signspot_training.augmentation.draws import Draws
from signspot_training.augmentation.framing import OVERSAMPLING


def _wobbling(draw: Draws, rows: int, width: int) -> tuple[Tensor, Tensor]:
    """Where each pixel of a strip looks: x in -1..1, and y in the strip's pixels from its middle."""
    x = (torch.arange(width, device=draw.device) + 0.5) * (2 / width) - 1
    y = ((torch.arange(rows, device=draw.device)[:, None] + 0.5) / rows - 0.5) * CROP_HEIGHT
    sway, swell = (draw.field(2, (1, 7), (1, width)) * draw.uniform(0, 1) * draw.chance(0.7)).split(1, 1)
    y = y * (0.07 * swell).exp() + 2 * sway + draw.normal(1.3) * x
    slant = draw.normal(0.03) + draw.normal(0.15) * draw.chance(0.2)
    return x + slant * y * (2 / width), y


def _look(pictures: Tensor, x: Tensor, y: Tensor, outside: str = "zeros") -> Tensor:
    grid = torch.stack([x[:, 0], y[:, 0] * (2 / pictures.shape[2]) - 1], -1)
    return F.grid_sample(pictures, grid, padding_mode=outside, align_corners=False)


def wobble(strips: Tensor) -> Tensor:
    x, y = _wobbling(Draws(strips), *strips.shape[2:])
    return _look(strips, x, y + CROP_HEIGHT / 2, "border")


def frame_lines(inks: Tensor, extents: Tensor, uprights: Tensor) -> Tensor:
    """Strips of `inks`, given each one's top, bottom and fill (batch, 3), and the columns that hold a table's rule."""
    draw = Draws(inks)
    top, bottom, fill = extents.T[..., None, None, None]
    height, middle = bottom - top, (top + bottom) / 2
    x, y = _wobbling(draw, OVERSAMPLING * CROP_HEIGHT, inks.shape[3])
    y = middle + (y / CROP_HEIGHT + (1 - fill) * draw.uniform(-0.35, 0.35)) * height / fill
    cropped = draw.chance(0.06)  # past a picture's edge, its last row repeats
    y = torch.where(cropped & draw.chance(0.7), y.maximum(top + draw.uniform(-2, 2.5)), y)
    y = torch.where(cropped & draw.chance(0.7), y.minimum(bottom - draw.uniform(-2, 2.5)), y)

    above, leading = y < middle, height * (0.92 + 0.7 * draw.uniform(0, 1) ** 1.5)
    shifted = (x + torch.where(above, draw.uniform(0, 2), draw.uniform(0, 2))) % 2 - 1
    others = _look(inks, shifted, torch.where(above, y + leading, y - leading))
    ink = _look(inks, x, y).maximum(others * torch.where(above, draw.chance(0.55), draw.chance(0.55)))

    ruled, thickness = uprights.amax(3, keepdim=True) > 0, draw.uniform(1, 2.6)
    over, under = top - draw.uniform(0, 14), bottom + draw.uniform(-8, 14).maximum(-0.12 * height * draw.uniform(0, 1))
    overlined, underlined = (draw.chance(torch.where(ruled, 0.8, odds)) for odds in (0.05, 0.13))
    levels = (thickness - torch.where(above, y - over, y - under).abs()).clamp(0, 1)
    whole = ruled | draw.chance(0.5) | ((x - draw.uniform(-1, 1)).abs() < draw.uniform(0.1, 0.8))
    solid = draw.chance(0.8) | ((x * draw.uniform(80, 300)).sin() > 0)
    levels = levels * (torch.where(above, overlined, underlined) & whole & solid)
    ends = ((y < over) & overlined & draw.chance(0.3)) | ((y > under) & underlined & draw.chance(0.3))
    rules = levels.maximum(uprights * ~ends) * draw.uniform(0.4, 1.6).clamp(max=1)
    return F.avg_pool2d(ink.maximum(rules), (OVERSAMPLING, 1))
