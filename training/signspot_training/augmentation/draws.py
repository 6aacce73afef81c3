"""Random values, one for each picture of a batch, shaped to broadcast over it."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor


class Draws:
    def __init__(self, batch: Tensor) -> None:
        self.count, self.device = len(batch), batch.device

    def uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        return torch.empty(self.count, channels, 1, 1, device=self.device).uniform_(low, high)

    def normal(self, spread: float) -> Tensor:
        return torch.empty(self.count, 1, 1, 1, device=self.device).normal_(0, spread)

    def chance(self, odds: float | Tensor) -> Tensor:
        return self.uniform(0, 1) < odds

    def field(self, channels: int, knots: tuple[int, int], size: tuple[int, ...]) -> Tensor:
        """Smooth noise of unit spread."""
        noise = torch.randn(self.count, channels, *knots, device=self.device)
        return F.interpolate(noise, size, mode="bilinear", align_corners=True)


def whole_number(low: int, high: int) -> int:
    """One value for a whole batch, from torch's generator so that a step's seed decides it."""
    return int(torch.randint(low, high + 1, ()))
