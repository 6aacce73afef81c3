"""What light, lenses and compression do to a picture. Batches are RGB in 0..1."""

from __future__ import annotations

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from signspot_training.augmentation.draws import Draws, whole_number

BLUR_REACH = 4
BLOCK = 8
SHRUNK_HEIGHTS = ((9, 12), (12, 16), (16, 22), (22, 34))


def recolour(images: Tensor, inversion_odds: float) -> Tensor:
    draw, grey = Draws(images), images.mean(1, keepdim=True)
    images = torch.where(draw.chance(0.25), images.roll(whole_number(1, 2), 1), images)
    images = grey.lerp(images, draw.uniform(0.5, 1.4) * draw.chance(0.93))
    images = torch.where(draw.chance(inversion_odds), 1 - images, images)
    images = images.clamp(1e-3, 1) ** draw.uniform(-0.4, 0.4).exp()
    images = images.mean((1, 2, 3), keepdim=True).lerp(images, draw.uniform(0.6, 1.3))
    images = images * (draw.uniform(0.7, 1.2) * draw.uniform(0.92, 1.08, 3))
    return images.addcmul(torch.randn_like(images), draw.uniform(0, 0.04) * draw.chance(0.3)).clamp(0, 1)


def blur(images: Tensor, sigmas: Tensor) -> Tensor:
    """A Gaussian for each image, drawn out along a random direction as motion does."""
    draw = Draws(images)
    taps = torch.arange(-BLUR_REACH, BLUR_REACH + 1, device=images.device)
    angle = draw.uniform(0, math.pi)
    along = (taps * angle.cos() + taps[:, None] * angle.sin()) / sigmas
    across = (taps[:, None] * angle.cos() - taps * angle.sin()) / (sigmas * draw.uniform(0.3, 1.3).clamp(max=1))
    kernels = (-(along.square() + across.square()) / 2).flatten(1).softmax(1).view_as(along)
    padded = F.pad(images, (BLUR_REACH,) * 4, "replicate").transpose(0, 1).contiguous()
    return F.conv2d(padded, kernels, groups=len(images)).transpose(0, 1)


def compress(images: Tensor, coarseness: Tensor) -> Tensor:
    """JPEG's damage: rounds the cosine transform of each block, colour more coarsely than brightness."""
    height, width = images.shape[2:]
    index = torch.arange(BLOCK, device=images.device)
    basis = F.normalize(((2 * index + 1) * index[:, None] * math.pi / (2 * BLOCK)).cos(), dim=1)
    padded = F.pad(images, (0, -width % BLOCK, 0, -height % BLOCK), "replicate")
    grey = padded.mean(1, keepdim=True)
    planes = torch.cat([grey, (padded - grey) / 2.5], 1)
    blocks = planes.unflatten(3, (-1, BLOCK)).unflatten(2, (-1, BLOCK))
    steps = coarseness[..., None, None] * (1 + 0.55 * (index[:, None, None] + index))
    rounded = (torch.einsum("ui,ncyixj,vj->ncyuxv", basis, blocks, basis) / steps).round() * steps
    planes = torch.einsum("ui,ncyuxv,vj->ncyixj", basis, rounded, basis).reshape(planes.shape)
    return (planes[:, :1] + 2.5 * planes[:, 1:])[..., :height, :width]


def shrink(crops: Tensor, rows: int, squeeze: tuple[float, float]) -> Tensor:
    """The crops as if they had been photographed `rows` pixels high, and within `squeeze` times as wide."""
    draw, size = Draws(crops), crops.shape[2:]
    columns = min(round(rows * size[1] / size[0] * whole_number(*(round(10 * end) for end in squeeze)) / 10), size[1])
    small = F.adaptive_avg_pool2d(crops, (rows, columns))
    contrast = small.std((2, 3), keepdim=True).mean(1, keepdim=True)
    small = small + torch.randn_like(small[:, :1]) * draw.uniform(0, 0.12) * contrast
    detail = small - F.avg_pool2d(small, 3, 1, 1, count_include_pad=False)
    small = small + detail * draw.uniform(0, 1.5) * draw.chance(0.35)
    small = torch.where(draw.chance(0.6), compress(small, (contrast * draw.uniform(0.03, 0.3)).clamp(min=1e-3)), small)
    return F.interpolate(small, size, mode="bilinear")


def photograph(
    crops: Tensor,
    sharpness: Tensor,
    heights: tuple[tuple[int, int], ...] = SHRUNK_HEIGHTS,
    squeeze: tuple[float, float] = (1.1, 1.8),
) -> Tensor:
    """Damages word crops, which come in random order. One that is already poor (`sharpness` near 0) is spared."""
    draw, size = Draws(crops), crops.shape[2:]
    crops = crops * (1 + 0.15 * draw.field(1, (2, 4), size) * draw.chance(0.4))
    y, x = (torch.arange(count, device=crops.device) for count in size)
    covered = ((x - draw.uniform(0, size[1])).abs() < draw.uniform(1, 5)) & draw.chance(0.1)
    covered = covered & ((y[:, None] - draw.uniform(0, size[0])).abs() < draw.uniform(2, 20))
    crops = torch.where(covered, draw.uniform(0, 1, 3), crops)
    crops = blur(crops, 0.3 + draw.uniform(0, 1) ** 1.6 * (1 + 1.2 * sharpness) * draw.chance(0.25 + 0.4 * sharpness))
    groups = zip(crops.tensor_split(len(heights)), heights, strict=True)
    shrunk = torch.cat([shrink(group, whole_number(*rows), squeeze) for group, rows in groups if len(group)])
    crops = torch.where(draw.chance(0.1 + 0.42 * sharpness), shrunk, crops)
    grey = crops.mean(1, keepdim=True)
    bled = grey + F.interpolate(F.avg_pool2d(crops - grey, 4), size, mode="bilinear")
    return recolour(torch.where(draw.chance(0.35), bled, crops).clamp(0, 1), 0.2)
