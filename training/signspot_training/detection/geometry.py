"""Contour geometry on tensors, for the losses. Contours are (..., 32, 2)."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor

from signspot.geometry.contours import EDGE_POINTS, POINTS
from signspot_training.config import Objective
from signspot_training.networks.contour_stage import opposite, thickness


def pick(values: Tensor, indices: Tensor) -> Tensor:
    """`values[b, indices[b, i]]` for each picture b."""
    return values[torch.arange(len(values), device=values.device)[:, None], indices]


def half_turn(contours: Tensor) -> Tensor:
    return contours.roll(EDGE_POINTS, -2)


def rightwards(contours: Tensor) -> Tensor:
    """Read from left to right: the init head finds outlines, and leaves it to the stages to tell which way is up."""
    leftwards = contours[..., EDGE_POINTS - 1 : EDGE_POINTS, :1] < contours[..., :1, :1]
    return torch.where(leftwards, half_turn(contours), contours)


def boxes_of(contours: Tensor) -> Tensor:
    return torch.cat([contours.amin(-2), contours.amax(-2)], -1)


def nearest_to_box(contours: Tensor, anchors: Tensor) -> Tensor:
    """CT-Net's equation 1: for each anchor on the bounding box, the outline's nearest point by L1 distance."""
    outline = torch.cat([contours.lerp(contours.roll(-1, -2), step / 4) for step in range(4)], -2)
    low, high = boxes_of(contours)[..., None, :].chunk(2, -1)
    distances = ((low + anchors * (high - low))[..., None, :] - outline[..., None, :, :]).abs().sum(-1)
    return outline.gather(-2, distances.argmin(-1, keepdim=True).expand_as(contours))


def first_contours(truth: Tensor, anchors: Tensor, objective: Objective) -> Tensor:
    return rightwards(truth) if objective.first_contour == "ordered" else nearest_to_box(truth, anchors)


def deformation(predicted: Tensor, truth: Tensor, objective: Objective, shifts: str) -> tuple[Tensor, Tensor]:
    """Equation 8: the least smooth L1 over cyclic shifts of `truth`, and whether that shift is a half turn."""
    unit, beta = (thickness(truth)[..., None, None], 0.05) if objective.unit == "thickness" else (1.0, 1.0)
    step = EDGE_POINTS if shifts == "corners" else 1
    losses = [
        F.smooth_l1_loss(predicted / unit, truth.roll(shift, -2) / unit, reduction="none", beta=beta).mean((-1, -2))
        for shift in range(0, POINTS, step)
    ]
    least, index = torch.stack(losses).min(0)
    if objective.unit == "thickness":
        least = least.clamp(max=3)  # a contour this far off belongs to another word
    return least, index * step == EDGE_POINTS


def area(contours: Tensor) -> Tensor:
    x, y = (contours - contours[..., :1, :]).unbind(-1)
    return (x * y.roll(1, -1) - y * x.roll(1, -1)).sum(-1).abs() / 2


def overlap(ordered: Tensor, other: Tensor) -> Tensor:
    """Polygon IoU, from the share of 150 points spread over `ordered` that fall inside `other`."""
    top, bottom = (
        torch.cat([edge[..., : EDGE_POINTS - 1, :].lerp(edge[..., 1:EDGE_POINTS, :], t) for t in (0.25, 0.75)], -2)
        for edge in (ordered, opposite(ordered))
    )
    x, y = torch.cat([top.lerp(bottom, t) for t in (0.1, 0.3, 0.5, 0.7, 0.9)], -2)[..., None, :].unbind(-1)
    (x1, y1), (x2, y2) = other[..., None, :, :].unbind(-1), other.roll(1, -2)[..., None, :, :].unbind(-1)
    crossings = ((y1 > y) != (y2 > y)) & (x < x1 + (x2 - x1) * (y - y1) / (y2 - y1 + 1e-6))
    shared = ((crossings.sum(-1) % 2).float().mean(-1) * area(ordered)).minimum(area(other))
    return shared / (area(ordered) + area(other) - shared + 1)


def giou_loss(boxes: Tensor, truth: Tensor) -> Tensor:
    def size(low: Tensor, high: Tensor) -> Tensor:
        width, height = (high - low).clamp(min=0).unbind(-1)
        return width * height

    (low, high), (true_low, true_high) = boxes.chunk(2, -1), truth.chunk(2, -1)
    shared = size(low.maximum(true_low), high.minimum(true_high))
    hull = size(low.minimum(true_low), high.maximum(true_high))
    union = size(low, high) + size(true_low, true_high) - shared
    return 2 - shared / (union + 1e-3) - union / (hull + 1e-3)
