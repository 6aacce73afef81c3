"""Losses on dense maps: DB++, SAST, and a student's imitation of its teacher."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor

from signspot.detection.sast import OFFSET_UNIT, PLACES
from signspot.detection.sast import STRIDE as SAST_STRIDE
from signspot.geometry.contours import EDGE_POINTS
from signspot_training.detection.ctnet_losses import Truth, quality_focal
from signspot_training.detection.geometry import half_turn, pick, rightwards
from signspot_training.networks.contour_stage import opposite

DB_STEEPNESS = 50


def _dice(predicted: Tensor, wanted: Tensor, weight: Tensor) -> Tensor:
    shared, total = (predicted * wanted * weight).sum((1, 2)), ((predicted + wanted) * weight).sum((1, 2))
    return 1 - ((2 * shared + 50) / (total + 50)).mean()


def _kernel_loss(logit: Tensor, kernel: Tensor, weight: Tensor) -> Tensor:
    entropy = F.binary_cross_entropy_with_logits(logit, kernel, reduction="none")
    return (entropy * weight).sum() / (kernel.sum() + 100) + _dice(logit.sigmoid(), kernel, weight)


def _pixel_weights(kernel: Tensor, ignored: Tensor, trust: Tensor) -> Tensor:
    return kernel + (1 - kernel) * (1 - ignored) * trust[:, None, None]


def db_loss(logits: Tensor, maps: Tensor, trust: Tensor) -> Tensor:
    """The probability map, the threshold map near outlines, and their differentiable binarisation."""
    kernel, border, ignored = maps.float().unbind(1)
    logit, threshold = logits[:, 0].float(), logits[:, 1].float().sigmoid()
    weight, near = _pixel_weights(kernel, ignored, trust), (border > 0) * (1 - ignored)
    binary = (DB_STEEPNESS * (logit.sigmoid() - threshold)).sigmoid()
    threshold_loss = ((threshold - border / 100).abs() * near).sum() / (near.sum() + 100)
    return _kernel_loss(logit, kernel, weight) + 0.5 * _dice(binary, kernel, weight) + 3 * threshold_loss


def _sast_places(contours: Tensor) -> Tensor:
    """What each of a word's 16 columns points to: (batch, words, 16, 7, 2)."""
    top, bottom = contours[:, :, :EDGE_POINTS], opposite(contours)[:, :, :EDGE_POINTS]
    centre = (top + bottom)[:, :, 7:9].mean(2, keepdim=True) / 2
    shared = torch.cat([centre, top[:, :, ::15], bottom[:, :, ::15].flip(2)], 2)
    return torch.cat([shared[:, :, None].expand(-1, -1, EDGE_POINTS, -1, -1), torch.stack([top, bottom], 3)], 3)


def sast_loss(outputs: Tensor, maps: Tensor, trust: Tensor, truth: Truth) -> Tensor:
    """The centre line is DB's kernel. Offsets are learnt at random points of it, from whichever end fits better."""
    kernel, _, ignored = F.avg_pool2d(maps.float(), SAST_STRIDE // 2).unbind(1)
    line_loss = _kernel_loss(outputs[:, 0].float(), kernel, _pixel_weights(kernel, ignored, trust))
    contours = rightwards(truth.contours)
    places = _sast_places(contours)
    points = places[..., -2, :].lerp(places[..., -1, :], 0.22 + 0.56 * torch.rand_like(places[..., 0, :1]))
    rows, columns = outputs.shape[2:]
    x, y = (points / SAST_STRIDE).floor().unbind(-1)
    counted = truth.valid[..., None] & (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    cells = ((y * columns + x) * counted).long().flatten(1)
    counted = counted * (0.1 + pick(kernel.flatten(1), cells).view_as(x))
    predicted = pick(outputs[:, 1:].flatten(2).transpose(1, 2), cells).float().view(*x.shape, PLACES, 2)
    origins = (torch.stack([x, y], -1)[..., None, :] + 0.5) * SAST_STRIDE
    both = [
        ((predicted - ((wanted - origins) / OFFSET_UNIT).asinh()).abs().mean((-1, -2)) * counted).sum(-1)
        for wanted in (places, _sast_places(half_turn(contours)).flip(2))
    ]
    upright = (contours[:, :, 15, 0] - contours[:, :, 0, 0]) > (contours[:, :, 15, 1] - contours[:, :, 0, 1]).abs() / 2
    return line_loss + 4 * torch.where(upright, both[0], torch.minimum(*both)).sum() / (counted.sum() + 1)


def imitation_loss(student: tuple[Tensor, ...], teacher: tuple[Tensor, ...]) -> Tensor:
    """Both are a detector's dense outputs. Features count most where the teacher sees text."""
    features, _, centres, db = (output.float() for output in student)
    taught, _, taught_centres, taught_db = (output.detach().float() for output in teacher)
    text, peaks = taught_db[:, :1].sigmoid(), taught_centres.sigmoid()
    focus = 0.1 + F.max_pool2d(F.avg_pool2d(text, 4), 3, 1, 1)
    feature_loss = ((features - taught).square() * focus).sum() / (taught.square() * focus).sum()
    centre_loss = (quality_focal(centres, peaks).sum((1, 2, 3)) / (peaks[:, 0].square().sum((1, 2)) + 10)).mean()
    return 6 * feature_loss + 2 * centre_loss + 2 * (db[:, :1].sigmoid() - text).square().sum() / (text.sum() + 100)
