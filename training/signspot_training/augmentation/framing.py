"""Poses a straight word as a sign might, and frames it as a detector or a person would."""

from __future__ import annotations

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from signspot_training.augmentation.draws import Draws

CONTEXT = 1 / 6  # a stored word has this much of its own size around it on each side
OVERSAMPLING = 2


@dataclass(frozen=True)
class Pose:
    """Takes word coordinates, -1..1 along and across, to a plane whose unit is half the word's height."""

    aspect: Tensor
    taper: Tensor
    bow: Tensor
    radius: Tensor
    slant: Tensor
    slope: Tensor
    angle: Tensor

    def place(self, along: Tensor, across: Tensor) -> tuple[Tensor, Tensor]:
        depth = 1 + self.taper * along
        along = (along + self.taper) / depth
        y = across / depth + self.bow * along.square()
        turn = along * self.aspect / self.radius
        x, y = (self.radius - y) * turn.sin(), self.radius - (self.radius - y) * turn.cos()
        x = x + self.slant * y
        y = y + self.slope * x
        return x * self.angle.cos() - y * self.angle.sin(), x * self.angle.sin() + y * self.angle.cos()

    def locate(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        """The inverse of `place`."""
        x, y = x * self.angle.cos() + y * self.angle.sin(), y * self.angle.cos() - x * self.angle.sin()
        y = y - self.slope * x
        x = x - self.slant * y
        side, reach = self.radius.sign(), self.radius - y
        along = torch.atan2(side * x, side * reach) * self.radius / self.aspect
        y = self.radius - side * torch.hypot(x, reach) - self.bow * along.square()
        along = (along - self.taper) / (1 - self.taper * along).clamp(min=0.1)
        return along, y * (1 + self.taper * along).clamp(min=0.1)


def random_pose(aspects: Tensor, posed: Tensor) -> Pose:
    """Bends, turns and foreshortens each word as far as `posed` (0..1) says. All stray a little from straight."""
    draw = Draws(aspects)
    short = (3.5 / aspects).clamp(max=1)  # turning a long word far would leave it a sliver of its crop
    arc = posed * draw.chance(0.55) * draw.uniform(0.3, 3.1) * torch.where(draw.chance(0.65), 1, -1)
    curvature = (arc / 2 / aspects).clamp(-0.5, 0.5)
    tilt = posed * short * torch.where(draw.chance(0.15), draw.uniform(-0.9, 0.9), draw.normal(0.2) * draw.chance(0.7))
    sheared = draw.chance(0.4)
    return Pose(
        aspect=aspects,
        taper=(posed * draw.chance(0.35) * draw.uniform(-0.35, 0.35) + draw.normal(0.035)).clamp(-0.45, 0.45),
        bow=posed * draw.chance(0.15) * draw.uniform(-1.3, 1.3) + draw.chance(0.15) * draw.uniform(-0.35, 0.35),
        radius=1 / torch.where(curvature.abs() < 1e-3, 1e-3, curvature),
        slant=draw.normal(0.07) + draw.chance(0.1) * draw.normal(0.22),
        slope=tilt * sheared * 0.7 + draw.normal(0.07) / aspects.clamp(min=1.5),
        angle=tilt * ~sheared,
    )


def frame(pose: Pose, size: tuple[int, int], padding: float, loose_odds: Tensor | float) -> Tensor:
    """Word coordinates (batch, 2, height, width) of a crop around each posed word, `padding` wider than its box."""
    draw = Draws(pose.aspect)
    rim = torch.linspace(-1, 1, 17, device=draw.device)
    outline = pose.place(rim, rim[::16, None] * torch.ones_like(rim))
    loose, stray = draw.chance(loose_odds), draw.uniform(0, 1.2)
    axes = []
    for placed, count, most in zip(outline, size[::-1], (0.9, 0.8), strict=True):
        before, after = (
            padding * draw.uniform(0, 2) + stray * draw.uniform(-0.14, 0.26) + loose * draw.uniform(0, most)
            for _ in range(2)
        )
        low, high = placed.amin((2, 3), keepdim=True), placed.amax((2, 3), keepdim=True)
        room = ((high - low) / 2).clamp(max=1)  # a narrow letter must not be cut away
        low, high = low - before.maximum(before * room), high + after.maximum(after * room)
        axes.append(low + (high - low) * (torch.arange(count, device=draw.device) + 0.5) / count)
    where = torch.cat(pose.locate(axes[0], axes[1].transpose(2, 3)), 1)
    reach = torch.cat([0.06 / pose.aspect.clamp(min=2), torch.full_like(stray, 0.04)], 1)
    return where + draw.field(2, (3, 6), size) * draw.chance(0.3) * reach


def sample(stored: Tensor, where: Tensor, outside: str) -> Tensor:
    """Reads stored words at word coordinates, densely enough that thin strokes do not alias."""
    dense = F.interpolate(where / (1 + 2 * CONTEXT), scale_factor=OVERSAMPLING, mode="bilinear")
    sampled = F.grid_sample(stored, dense.permute(0, 2, 3, 1), padding_mode=outside, align_corners=False)
    return F.avg_pool2d(sampled, OVERSAMPLING)


def neighbours(inks: Tensor, where: Tensor, aspects: Tensor) -> Tensor:
    """Ink of other words beside, above and below each word, as far as its crop shows them."""
    draw = Draws(inks)
    along, across = where.split(1, 1)
    beside, above = across.abs() < 1.05, across < 0
    step = 2 + draw.uniform(0.55, 1.2) / aspects
    shrink = draw.uniform(1, 1.8)
    next_line = (across.abs() - 1 - draw.uniform(0.1, 0.7)) * shrink - 1
    moved = torch.cat(
        [
            torch.where(beside, along - along.sign() * step, (along * shrink + draw.uniform(0, 2)) % 2.2 - 1.1),
            torch.where(beside, across, next_line * across.sign()),
        ],
        1,
    )
    sideways = torch.where(along < 0, draw.chance(0.35), draw.chance(0.35)) & (along.abs() > 1)
    shown = torch.where(beside, sideways, torch.where(above, draw.chance(0.22), draw.chance(0.22)))
    grid = (moved / (1 + 2 * CONTEXT)).permute(0, 2, 3, 1)
    return F.grid_sample(inks.roll(1, 0), grid, align_corners=False) * shown
