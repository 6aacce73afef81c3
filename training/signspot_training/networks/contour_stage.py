"""CT-Net's contour transformer, with its re-score."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from signspot.geometry.contours import POINTS
from signspot_training.networks.layers import encoder
from signspot_training.networks.trunk import FEATURES, STRIDE

MIN_THICKNESS = 6.0


def opposite(contours: Tensor) -> Tensor:
    """For each point, the one across the word from it."""
    return contours.flip(-2)


def thickness(contours: Tensor) -> Tensor:
    """The unit in which a stage sees and moves a contour: its mean height, kept away from zero."""
    return ((contours - opposite(contours)).square().sum(-1) + 1e-4).sqrt().mean(-1).clamp(min=MIN_THICKNESS)


def sample_points(contours: Tensor) -> Tensor:
    """Where a stage looks, in cells (..., 32, 2, 2): at each vertex, and a third of the way across the word."""
    return torch.stack([contours, contours + (opposite(contours) - contours) / 3], -2) / STRIDE


def sample_features(features: Tensor, contours: Tensor) -> Tensor:
    """Vertex features (batch, n, 32, 192) of contours (batch, n, 32, 2)."""
    size = torch.stack([contours.new_full((), features.shape[3]), contours.new_full((), features.shape[2])])
    grid = sample_points(contours).flatten(2, 3) / size * 2 - 1
    sampled = F.grid_sample(features.float(), grid, align_corners=False)
    return sampled.permute(0, 2, 3, 1).unflatten(2, (POINTS, 2)).flatten(3)


def _head(width: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, outputs)
    )


class ContourStage(nn.Module):
    """32 vertex tokens and a class token go through a transformer."""

    def __init__(self, width: int = 96, depth: int = 4) -> None:
        super().__init__()
        self.embed_features = nn.Linear(2 * FEATURES, width)
        self.embed_shape = nn.Linear(5, width)
        self.vertex_order = nn.Parameter(0.2 * torch.randn(POINTS, width))
        self.class_token = nn.Parameter(0.2 * torch.randn(1, 1, width))
        self.encoder = encoder(width, depth)
        self.move = _head(width, 2)
        self.judge = _head(width, 2)
        self.get_parameter("move.4.weight").data.mul_(0.1)

    def forward(self, features: Tensor, contours: Tensor) -> tuple[Tensor, Tensor]:
        """Returns `contours` (batch, n, 32, 2) moved, and logits (batch, n, 2): re-score, upside down."""
        moved, logits = self.refine(sample_features(features, contours).flatten(0, 1), contours.flatten(0, 1))
        return moved.view_as(contours), logits.unflatten(0, contours.shape[:2])

    def refine(self, samples: Tensor, contours: Tensor) -> tuple[Tensor, Tensor]:
        """The same for contours (n, 32, 2) that are already sampled, and so may come from different photos."""
        unit = thickness(contours)[:, None, None]
        shape = [
            (contours - contours.mean(1, keepdim=True)) / unit / 3,
            (opposite(contours) - contours) / unit,
            (unit / 32).log().expand(-1, POINTS, 1),
        ]
        vertices = self.embed_features(samples) + self.embed_shape(torch.cat(shape, -1).to(samples.dtype))
        class_tokens = self.class_token.expand(contours.shape[0], -1, -1)
        tokens = self.encoder(torch.cat([vertices + self.vertex_order, class_tokens], 1))
        return contours + self.move(tokens[:, :POINTS]).float() * unit, self.judge(tokens[:, POINTS]).float()
