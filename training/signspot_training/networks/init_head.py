"""CT-Net's contour initialisation: where the words are, and a first contour for each."""

from __future__ import annotations

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from signspot.geometry.contours import POINTS, from_box, resample
from signspot_training.networks.layers import conv_bn_relu
from signspot_training.networks.trunk import FEATURES, STRIDE

UNIT_RING = ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))


class InitHead(nn.Module):
    anchors: Tensor

    def __init__(self, ordered: bool = True) -> None:
        super().__init__()
        self.enhance = nn.Sequential(conv_bn_relu(FEATURES, 64), conv_bn_relu(64, 64), conv_bn_relu(64, FEATURES, 1))
        self.centres = nn.Conv2d(FEATURES, 2, 3, padding=1)
        offsets = nn.Linear(2 * FEATURES, 4 + 2 * POINTS)
        self.regress = nn.Sequential(nn.Linear(FEATURES, 2 * FEATURES), nn.ReLU(), offsets)
        # An ordered contour starts on its box's top and bottom; the paper's starts on all four sides.
        anchors = from_box(0, 0, 1, 1) if ordered else resample(np.array(UNIT_RING), POINTS + 1)[:-1]
        self.register_buffer("anchors", torch.from_numpy(anchors), persistent=False)
        # Training starts from rare centres and contours that lie on their boxes.
        assert self.centres.bias is not None
        nn.init.constant_(self.centres.bias, -4.0)
        offsets.weight.data.mul_(0.1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the head's own features, and centre logits (batch, 2, rows, columns): dense, one-to-one."""
        enhanced = self.enhance(features)
        return enhanced, self.centres(enhanced)

    def contours_at(self, enhanced: Tensor, cells: Tensor) -> tuple[Tensor, Tensor]:
        """Boxes (batch, n, 4) and contours in pixels, for `cells` (batch, n) that index the flattened map."""
        chosen = enhanced.flatten(2).transpose(1, 2).gather(1, cells[..., None].expand(-1, -1, FEATURES))
        regressed = self.regress(chosen).float()
        columns = cells.new_full((), enhanced.shape[3])  # as a tensor, or export freezes the traced width
        centres = (torch.stack([cells % columns, cells // columns], -1) + 0.5) * STRIDE
        reach = 16 * regressed[..., :4].clamp(max=5).exp()
        low, high = centres - reach[..., :2], centres + reach[..., 2:]
        # Flattened, since ONNX Runtime is slow to broadcast over pairs.
        corner, size = (pairs[..., None, :].expand(-1, -1, POINTS, -1).flatten(2) for pairs in (low, high - low))
        contours = corner + (self.anchors.flatten() + regressed[..., 4:]) * size
        return torch.cat([low, high], -1), contours.unflatten(-1, (POINTS, 2))


def strongest_peaks(logits: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Scores and cells of the `count` strongest 3x3 maxima of `logits` (batch, 1, rows, columns)."""
    scores = logits.float().sigmoid()
    peaks = (scores * (scores == F.max_pool2d(scores, 3, 1, 1))).flatten(1)
    # Top-K fails on a map with fewer than K cells, so spare cells of score 0 follow the real ones.
    best, cells = F.pad(peaks, (0, count)).topk(count)
    return best, cells * (best > 0)
