"""CT-Net's losses: contour initialisation, and refinement with adaptive training and re-score."""

from __future__ import annotations

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from signspot.geometry.contours import EDGE_POINTS, POINTS
from signspot_training.config import Objective
from signspot_training.detection.geometry import boxes_of, deformation, first_contours, giou_loss, overlap, pick
from signspot_training.networks.contour_stage import opposite, thickness
from signspot_training.networks.init_head import InitHead, strongest_peaks
from signspot_training.networks.trunk import STRIDE

CELLS = 6  # for each word, the cells near its middle that may answer for it
GUESSES = 36  # for each picture, the init head's contours that the stages learn from...
DISTURBED = 12  # ...and labels that are moved at random
SMALL = 22.0  # a word thinner than this, in pixels, weighs more
CROWD = 32  # a picture with more words weighs as if it had this many, or one page would outweigh dozens of photos
PEAKS = 320  # the guesses are drawn from this many of the strongest
FAINTEST = 0.07  # of the peaks that count as guesses


class Truth(NamedTuple):
    contours: Tensor  # (batch, words, 32, 2), real words first
    valid: Tensor  # (batch, words)
    background: Tensor  # (batch, rows, columns): how surely a cell without a label holds no word


class Centres(NamedTuple):
    """The init head's targets."""

    heat: Tensor  # (batch, cells)
    weight: Tensor  # (batch, cells)
    cells: Tensor  # (batch, words, CELLS)
    shares: Tensor  # (batch, words, CELLS): each cell's part in its word's regression loss


class Guesses(NamedTuple):
    contours: Tensor
    present: Tensor


def quality_focal(logits: Tensor, target: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, target, reduction="none") * (logits.sigmoid() - target).square()


def _heat_maps(truth: Truth) -> Tensor:
    """For each word a Gaussian at its middle, lying along it, that is 1 on its best cell: (batch, words, cells)."""
    middle = (truth.contours + opposite(truth.contours))[:, :, :EDGE_POINTS] / 2
    length, height = middle.diff(dim=2).norm(dim=-1).sum(-1, keepdim=True), thickness(truth.contours)[..., None]
    cos, sin = F.normalize(middle[:, :, 9] - middle[:, :, 6], dim=-1).split(1, -1)
    rows, columns = truth.background.shape[1:]
    cells = torch.arange(rows * columns, device=middle.device)
    centre_x, centre_y = middle[:, :, 7:9].mean(2).split(1, -1)
    x, y = (cells % columns + 0.5) * STRIDE - centre_x, (cells // columns + 0.5) * STRIDE - centre_y
    along = (x * cos + y * sin) / (0.14 * length).minimum(1.2 * height).clamp(min=3.5)
    across = (x * sin - y * cos) / (0.17 * height).clamp(min=3)
    distance = (along.square() + across.square()) / 2
    return (distance.amin(-1, keepdim=True) - distance).exp() * truth.valid[..., None]


def centre_targets(truth: Truth) -> Centres:
    each = _heat_maps(truth)
    heat = each.amax(1)
    emphasis = (SMALL / thickness(truth.contours)).sqrt().clamp(1, 1.5)[..., None]
    # A large word covers many cells, and must not outweigh the small ones for that.
    spread = (emphasis * (0.3 + 0.7 * each / (each.sum(-1, keepdim=True) / 4).clamp(min=1)) * (each > 0.1)).amax(1)
    lottery = each.square() / -torch.rand_like(each).clamp(1e-6, 1 - 1e-6).log()
    cells = lottery.topk(CELLS).indices
    shares = each.gather(2, cells)
    shares = shares * ((shares > 0.2) & (shares >= pick(heat, cells.flatten(1)).view_as(shares) - 1e-4))
    weight = torch.where(heat > 0.1, spread, truth.background.flatten(1))
    return Centres(heat, weight, cells, shares / (shares.sum(-1, keepdim=True) + 1e-3))


def init_loss(
    head: InitHead, enhanced: Tensor, logits: Tensor, truth: Truth, centres: Centres, objective: Objective
) -> Tensor:
    """Equation 6. The dense score learns beside the one-to-one score, unless the latter is to stand alone."""
    dense, single = logits.float().flatten(2).unbind(1)
    cells, counts = centres.cells.flatten(1), truth.valid.sum(1)
    weights = CROWD / counts.clamp(min=CROWD)
    words = (counts * weights).sum() + 1
    boxes, contours = (part.unflatten(1, (-1, CELLS)) for part in head.contours_at(enhanced, cells))
    wanted = first_contours(truth.contours, head.anchors, objective)[:, :, None].expand_as(contours)
    offsets, _ = deformation(contours, wanted, objective, "corners")
    regression = objective.box_weight * giou_loss(boxes, boxes_of(wanted)) + objective.offset_weight * offsets
    cost = regression - 0.5 * F.logsigmoid(pick(single, cells).view_as(regression)) + 1e4 * (centres.shares == 0)
    best = cost.detach().argmin(-1, keepdim=True)
    chosen = torch.zeros_like(single).scatter_add(1, centres.cells.gather(2, best)[..., 0], truth.valid.float())
    chosen, counted = chosen.clamp(max=1), torch.where(centres.heat > 0.1, 1, centres.weight)
    if objective.assignment == "one-to-one":
        scoring = F.binary_cross_entropy_with_logits(single, chosen, reduction="none") * counted
        return ((scoring.sum(1) + (regression.gather(2, best)[..., 0] * truth.valid).sum(1)) * weights).sum() / words
    scoring = quality_focal(dense, centres.heat) * centres.weight + 0.3 * quality_focal(single, chosen) * counted
    return ((scoring.sum(1) + (regression * centres.shares).sum((1, 2))) * weights).sum() / words


def scores_of(logits: Tensor, objective: Objective) -> Tensor:
    return logits[:, :1] if objective.assignment == "dense" else logits[:, 1:]


@torch.no_grad()
def guess(head: InitHead, enhanced: Tensor, logits: Tensor, objective: Objective) -> Guesses:
    """A fair draw. On a page the strongest peaks are all easy words, and the stages must also meet the rest."""
    scores, cells = strongest_peaks(scores_of(logits, objective), PEAKS)
    drawn = torch.where(scores > FAINTEST, 1 + torch.rand_like(scores), scores).topk(GUESSES).indices
    return Guesses(head.contours_at(enhanced, cells.gather(1, drawn))[1], (scores.gather(1, drawn) > FAINTEST).float())


@torch.no_grad()
def _disturbed(starts: Tensor, valid: Tensor, amount: float) -> Tensor:
    drawn = torch.rand(len(starts), DISTURBED, device=starts.device) * valid.sum(1, keepdim=True)
    contours = pick(starts, drawn.long().clamp(max=starts.shape[1] - 1))
    middle = contours.mean(2, keepdim=True)
    stretch = 0.22 * (contours - middle) * torch.randn_like(middle)
    shift = thickness(contours)[..., None, None] * (0.22 * torch.randn_like(middle) + 0.02 * torch.randn_like(contours))
    return contours + amount * torch.rand_like(middle[..., :1]) * (stretch + shift)


def stage_loss(
    stage: nn.Module, features: Tensor, contours: Tensor, present: Tensor, truth: Truth, objective: Objective
) -> tuple[Tensor, Tensor]:
    """Equation 7 for one stage, on guesses followed by disturbed labels. Also returns the guesses, moved."""
    moved, logits = stage(features, contours)
    with torch.no_grad():
        nearest = giou_loss(boxes_of(moved)[:, :, None], boxes_of(truth.contours)[:, None])
        apart = (moved.mean(2)[:, :, None] - truth.contours.mean(2)[:, None]).norm(dim=-1)
        target = pick(truth.contours, (nearest + 0.3 * apart / thickness(truth.contours)[:, None]).argmin(2))
        before, after = overlap(target, contours), overlap(target, moved)
        rows, columns = truth.background.shape[1:]
        x, y = (contours[:, :, 7:25:17].mean(2) / STRIDE).long().unbind(-1)
        background = pick(truth.background.flatten(1), y.clamp(0, rows - 1) * columns + x.clamp(0, columns - 1))
        scored = present * torch.where(after > 0.3, 1, background)
        found, follows = scored * (after > 0.5), present * (before > 0.3)
        if not objective.adaptive:
            follows = follows * (torch.arange(contours.shape[1], device=contours.device) >= GUESSES)
    offsets, turned = deformation(moved, target, objective, objective.shifts)
    if objective.unit == "pixels":
        offsets = offsets * POINTS  # the paper sums over the vertices
    upside_down = F.binary_cross_entropy_with_logits(logits[..., 1], turned.float(), reduction="none")
    loss = objective.deformation_weight * (offsets * follows).sum() / (follows.sum() + 1)
    loss = loss + 0.3 * (upside_down * found).sum() / (found.sum() + 1)
    if objective.rescore:
        rescore = quality_focal(logits[..., 0], after * (after > 0.5))
        loss = loss + objective.rescore_weight * (rescore * scored).sum() / (found.sum() + 16)
    return loss, moved[:, :GUESSES].detach()


def stage_inputs(guesses: Guesses, starts: Tensor, valid: Tensor, stage: int, objective: Objective) -> Guesses:
    """Adaptive training: a stage learns from its predecessor's guesses as well as from the labels' own `starts`."""
    labels = _disturbed(starts, valid, 0.5**stage if objective.first_contour == "ordered" else 0)
    present = valid[:, :1].float().expand(-1, DISTURBED)
    return Guesses(torch.cat([guesses.contours, labels], 1), torch.cat([guesses.present, present], 1))
