"""What moves the weights: AdamW, or Muon for the convolutions, which learns more from each picture."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from signspot_training.config import Run


def rate_of(name: str, rates: dict[str, float]) -> float:
    prefixes = [prefix for prefix in rates if f"{name}.".startswith(f"{prefix}.")]
    return rates[max(prefixes, key=len)] if prefixes else 0


def _as_matrix(kernels: Tensor) -> Tensor:
    """A row for each output channel. With channels last, it shares the kernels' memory."""
    return kernels.detach().permute(0, 2, 3, 1).flatten(1)


class Optimiser:
    """Also freezes whatever has no rate, batch-norm statistics included. `model` must have its channels last."""

    def __init__(self, model: nn.Module, run: Run) -> None:
        groups, matrices = defaultdict(list), defaultdict(list)
        self._kernels: list[tuple[Tensor, Tensor]] = []
        for name, weight in model.named_parameters():
            rate = rate_of(name, run.rates)
            weight.requires_grad_(rate > 0)
            if rate and run.optimiser == "muon" and weight.ndim == 4:
                matrices[rate].append(matrix := _as_matrix(weight))
                self._kernels.append((weight, matrix))
            elif rate:
                groups[rate, run.weight_decay * (weight.ndim > 1)].append(weight)
        if not groups:
            raise ValueError(f"run.rates names no part of {', '.join(name for name, _ in model.named_children())}")
        for module in model.modules():
            module.training = any(weight.requires_grad for weight in module.parameters())
        usual = [{"params": weights, "peak": rate, "weight_decay": decay} for (rate, decay), weights in groups.items()]
        self._model, self._adam = model, torch.optim.AdamW(usual, betas=(0.9, 0.98), fused=True)
        self.parts: dict[str, Any] = {"optimiser": self._adam}  # by their names in a run's state
        if matrices:
            settings = [{"params": weights, "peak": rate} for rate, weights in matrices.items()]
            self.parts["muon"] = torch.optim.Muon(
                settings, weight_decay=run.weight_decay, momentum=0.9, adjust_lr_fn="match_rms_adamw"
            )

    def step(self, rate_factor: float, overflowed: Tensor) -> None:
        """Follows the gradients and clears them. If they `overflowed` they are ignored, with no wait for a GPU."""
        self._adam.found_inf = overflowed.float()  # type: ignore[attr-defined]
        for weight, matrix in self._kernels:
            matrix.grad = None if weight.grad is None else _as_matrix(weight.grad).masked_fill(overflowed, 0)
        for part in self.parts.values():
            for group in part.param_groups:
                group["lr"] = group["peak"] * rate_factor
            part.step()
        self._model.zero_grad()
