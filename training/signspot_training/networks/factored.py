"""Factored convolutions: a 3x1 to a few channels, then a 1x3, in place of one 3x3."""

from __future__ import annotations

from collections.abc import Mapping

from torch import Tensor, nn


class Factored(nn.Module):
    def __init__(self, whole: nn.Conv2d, rank: int) -> None:
        super().__init__()
        self.down = nn.Conv2d(whole.in_channels, rank, (3, 1), padding=(1, 0), bias=False)
        self.across = nn.Conv2d(rank, whole.out_channels, (1, 3), padding=(0, 1), bias=whole.bias is not None)

    def forward(self, x: Tensor) -> Tensor:
        return self.across(self.down(x))


def factor_layers(network: nn.Module, ranks: Mapping[str, int]) -> None:
    """Replaces the named convolutions by untrained factors."""
    for name, rank in ranks.items():
        whole = network.get_submodule(name)
        assert isinstance(whole, nn.Conv2d)
        network.set_submodule(name, Factored(whole, rank))
