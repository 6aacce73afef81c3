"""Colours a batch of ink as signs are coloured."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor

from signspot_training.augmentation.draws import Draws, whole_number


def _colour(draw: Draws) -> Tensor:
    return draw.uniform(-0.3, 1.3, 3).lerp(draw.uniform(-0.2, 1.2), draw.uniform(0, 1)).clamp(0, 1)


def _standing_out(draw: Draws, colour: Tensor, ground: Tensor) -> Tensor:
    """`colour`, made lighter or darker where it is too like `ground`."""
    gap = (colour - ground).mean(1, keepdim=True)
    away = torch.where(ground.mean(1, keepdim=True) > 0.5, -1, 1) * draw.uniform(0.22, 0.6)
    return torch.where(gap.abs() < 0.18, (colour - gap + away).clamp(0, 1), colour)


def _dilate(ink: Tensor) -> Tensor:
    return F.max_pool2d(ink, 3, 1, 1)


def _shifted(ink: Tensor, rows: int, columns: int) -> Tensor:
    return F.pad(ink, (columns, -columns, rows, -rows))


def _rules(draw: Draws, size: tuple[int, ...]) -> tuple[Tensor, Tensor]:
    """A thin line, and everything past it: an underline, a wire, the edge of the sign."""
    rows, columns = (torch.arange(count, device=draw.device) for count in size)
    level = rows[:, None] + draw.normal(0.04) * (columns - size[1] / 2) - size[0] / 2
    level = level * draw.normal(1).sign() - size[0] * (0.5 - 0.5 * draw.uniform(0, 1) ** 3)
    return (draw.uniform(0.6, 2) - level.abs()).clamp(0, 1), level.clamp(0, 1)


def letter(ink: Tensor, textures: Tensor) -> Tensor:
    """Paints `ink` (batch, 1, height, width) on grounds that take their pattern from `textures`."""
    draw, size = Draws(ink), ink.shape[2:]
    ink = ink.lerp(_dilate(ink), draw.uniform(0, 1) * draw.chance(0.22))
    ground, trim = _colour(draw), _colour(draw)
    colour = _standing_out(draw, _colour(draw), ground)
    contrast = (colour - ground).abs().mean(1, keepdim=True)
    pattern = textures - textures.mean((2, 3), keepdim=True)
    picture = ground + pattern * contrast * draw.uniform(0, 1.45) ** 2 * draw.chance(0.6)
    line, beyond = _rules(draw, size)
    picture = picture.lerp(textures.flip(0), beyond * draw.chance(0.12) * 0.6)

    down, right = whole_number(-1, 1), whole_number(-1, 1)
    near = _shifted(ink, down, right).maximum(_shifted(ink, 2 * down, 2 * right))
    depth = near.maximum(_shifted(near, 2 * down, right) * draw.chance(0.5))
    picture = picture.lerp(trim * draw.uniform(0.1, 0.8), depth * draw.chance(0.18) * draw.uniform(0.4, 1))

    outline = _dilate(ink)
    outline = outline.lerp(_dilate(outline), draw.uniform(0, 1))
    hollow = draw.chance(0.035)
    outlined = draw.chance(0.2) & ((trim - colour).abs().mean(1, keepdim=True) > 0.25)
    picture = picture.lerp(torch.where(hollow, colour, trim), outline * (outlined | hollow))

    shades = 0.3 * draw.field(3, (2, 2), size) * draw.chance(0.25) + pattern.flip(0) * draw.chance(0.2)
    shades = shades + 0.45 * draw.field(3, (1, size[1] // 12), size) * draw.chance(0.06)  # letters of many colours
    relief = (ink - _shifted(ink, 1, 1)) * draw.normal(0.8) * draw.chance(0.12)
    fill = torch.where(hollow, ground, colour) + (shades + relief) * contrast
    worn = 1 - (draw.field(1, (size[0] // 3, size[1] // 3), size) - 0.4).clamp(0, 1) * draw.chance(0.06)
    return picture.lerp(fill, ink * worn).lerp(trim, line * draw.chance(0.12)).clamp(0, 1)
