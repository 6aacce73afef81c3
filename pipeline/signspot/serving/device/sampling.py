"""Reads many sheets' feature maps under their contours at once. It gives what the `sampler` graph gives for each."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F

from signspot.serving.device.transfers import sent

STRIDE = 8  # pixels to a cell of a feature map


def sample(features: Sequence[torch.Tensor], sheets: np.ndarray, contours: np.ndarray) -> torch.Tensor:
    device = features[0].device
    cells = torch.cat([call.permute(0, 2, 3, 1).flatten(0, 2) for call in features])
    sizes = np.repeat([call.shape[:1:-1] for call in features], [len(call) for call in features], 0)
    areas = sizes.prod(1)
    maps = sent(np.vstack([areas.cumsum() - areas, sizes.T])[:, sheets], device)[:, :, None, None]
    # At each vertex, and a third of the way across the word.
    vertices = sent((contours.transpose(2, 0, 1) / STRIDE - 0.5).astype(np.float32), device)
    points = torch.stack([vertices, torch.lerp(vertices, vertices.flip(2), 1 / 3)], 3).flatten(2)[..., None]
    corners = torch.cat([points.floor(), points.floor() + 1], 3)
    inside = (corners >= 0) & (corners < maps[1:])  # past its edge a map holds zeros
    (x, y), (across, down) = corners.long() * inside, (1 - (corners - points).abs()) * inside
    places = (maps[0] + y * maps[1])[..., None] + x[..., None, :]
    shares = down[..., None] * across[..., None, :]
    samples = F.embedding_bag(places.view(-1, 4), cells, mode="sum", per_sample_weights=shares.view(-1, 4))
    return samples.view(*contours.shape[:2], -1)
