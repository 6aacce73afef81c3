"""Colours a batch of ink as printers, copiers and screens do."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor

from signspot_training.augmentation.draws import Draws, whole_number


def _spread(draw: Draws, ink: Tensor) -> Tensor:
    """Strokes that have bled or starved, with ragged edges."""
    soft = F.avg_pool2d(ink, 3, 1, 1)
    soft = soft + draw.field(1, (ink.shape[2] // 2, ink.shape[3] // 2), ink.shape[2:]) * draw.uniform(0, 0.3) * soft
    return ((soft - draw.uniform(0.12, 0.42)) * draw.uniform(2, 6) + 0.5).clamp(0, 1) * (soft * 10).clamp(0, 1)


def _faxed(draw: Draws, ink: Tensor) -> Tensor:
    """Few pixels, each black or white."""
    rows, size = whole_number(22, 40), ink.shape[2:]
    small = F.adaptive_avg_pool2d(ink, (rows, size[1] * whole_number(rows, 44) // size[0]))
    black = small * (1 + torch.randn_like(small) * draw.uniform(0, 0.25)) > draw.uniform(0.15, 0.42)
    return F.interpolate(black.float(), size, mode="bilinear")


def _stamps(draw: Draws, ink: Tensor) -> Tensor:
    """A ring, and other lines' letters, large and aslant."""
    height, width = ink.shape[2:]
    y = torch.arange(height, device=ink.device)[:, None] - draw.uniform(-1.5, 2.5) * height
    x = torch.arange(width, device=ink.device) - draw.uniform(0, width)
    radius, distance = draw.uniform(1.5, 3.5) * height, torch.hypot(x, y)
    rings = (draw.uniform(1, 3) - ((distance - radius).abs() - draw.uniform(-6, 8).relu()).abs()).clamp(0, 1)
    angle, zoom = draw.uniform(0.25, 1.2) * draw.normal(1).sign(), draw.uniform(0.5, 1.2)
    along, across = (x * angle.cos() + y * angle.sin()) * zoom, (y * angle.cos() - x * angle.sin()) * zoom
    grid = torch.cat([along * 2 / width, (across / height % 1.5) * 2 - 1], 1).permute(0, 2, 3, 1)
    return rings.maximum(F.grid_sample(ink.roll(1, 0), grid, align_corners=False) * (distance < radius))


def print_on_paper(ink: Tensor, textures: Tensor) -> Tensor:
    """Paints `ink` (batch, 1, height, width) on paper that takes its stains from `textures`."""
    draw, size = Draws(ink), ink.shape[2:]
    stamps = _stamps(draw, ink) * draw.chance(0.07) * draw.uniform(0.5, 1)
    behind = F.avg_pool2d(ink.roll((2, whole_number(0, size[0])), (0, 2)).flip(3), 3, 1, 1)
    kind = draw.uniform(0, 1)
    ink = torch.where(kind < 0.25, _spread(draw, ink), torch.where(kind < 0.37, _faxed(draw, ink), ink))
    streaks = draw.field(1, (1, size[1] // 3), size) * draw.chance(0.5) + draw.field(1, (12, size[1] // 5), size)
    ink = ink * (1 - (streaks * draw.uniform(0.1, 0.45)).clamp(0, 0.85) * draw.chance(0.18))  # as heat printers fade
    specks = draw.field(1, (size[0] // 2, size[1] // 2), size) - draw.uniform(2, 3.2)
    ink = ink.maximum((specks * 3).clamp(0, 1) * draw.chance(0.15))
    paper = 1 - (draw.uniform(0, 0.35) + draw.uniform(0, 0.2, 3) * draw.chance(0.4)) * draw.chance(0.6)
    colour = draw.uniform(0, 1) ** 3 * 0.55 + draw.uniform(0, 0.5, 3) * draw.chance(0.15)
    stains = (textures - textures.mean((2, 3), keepdim=True)) * draw.uniform(0, 0.35) * draw.chance(0.25)
    picture = (paper + stains) * (1 - behind * draw.uniform(0, 0.16) * draw.chance(0.15))
    picture = picture * (1 - ink * (1 - colour))
    red = torch.arange(3, device=ink.device).view(3, 1, 1) == torch.where(draw.chance(0.75), 0, 2)
    return (picture * (1 - stamps * torch.where(red, 0.12, 0.8))).clamp(0, 1)
