"""Factors a trained detector's 3x3 convolutions, from a few pictures and with no labels or training.

The layers are taken in order. Each is fitted to give the original's outputs from the inputs that the factored network
now gives it, so that it also makes up for the errors of those before it.
"""

from __future__ import annotations

import copy
from collections.abc import Sequence
from contextlib import suppress

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from signspot_training.networks import Detector
from signspot_training.networks.factored import Factored

NARROWEST = 48  # a narrower layer gains little time, and has no channels to spare
RANK_STEP = 16  # 8-bit kernels work on this many channels at once
RIDGE = 0.02  # the pull toward the old weights, as a share of the inputs' mean square
ITERATIONS = 60


def choose_ranks(network: nn.Module, work: float) -> dict[str, int]:
    """For each plain 3x3 convolution that is worth it, the rank that leaves about this share of its multiply-adds."""
    ranks = {}
    for name, layer in network.named_modules():
        if isinstance(layer, nn.Conv2d) and (layer.kernel_size, layer.stride, layer.groups) == ((3, 3), (1, 1), 1):
            inputs, outputs = layer.in_channels, layer.out_channels
            break_even = 3 * inputs * outputs / (inputs + outputs)
            rank = RANK_STEP * max(round(work * break_even / RANK_STEP), 1)
            if min(inputs, outputs) >= NARROWEST and rank < break_even:
                ranks[name] = rank
    return ranks


def factor(detector: Detector, pictures: Sequence[Tensor], work: float) -> Detector:
    """A factored copy. Each picture is (1, 3, height, width), on the detector's device."""
    if not (ranks := choose_ranks(detector, work)):
        raise ValueError("the detector has no convolution left that factoring would make cheaper")
    wanted = _outputs(detector.eval(), list(ranks), pictures)
    student = copy.deepcopy(detector)
    for name, outputs in wanted.items():
        whole = student.get_submodule(name)
        assert isinstance(whole, nn.Conv2d)
        student.set_submodule(name, _fit(whole, ranks[name], _inputs(student, whole, pictures), outputs))
    student.options["ranks"] = detector.options.get("ranks", {}) | ranks
    return student


@torch.no_grad()
def _outputs(network: nn.Module, names: list[str], pictures: Sequence[Tensor]) -> dict[str, list[Tensor]]:
    """What the named layers give for each picture, in the order in which they run."""
    seen: dict[str, list[Tensor]] = {}
    layers = {network.get_submodule(name): name for name in names}

    def note(layer: nn.Module, _: object, output: Tensor) -> None:
        seen.setdefault(layers[layer], []).append(output.half())

    hooks = [layer.register_forward_hook(note) for layer in layers]
    for picture in pictures:
        network(picture)
    for hook in hooks:
        hook.remove()
    return seen


class _ReachedError(Exception):
    """Stops a network at the layer whose input is wanted."""


@torch.no_grad()
def _inputs(network: nn.Module, layer: nn.Module, pictures: Sequence[Tensor]) -> list[Tensor]:
    seen = []

    def note(_: nn.Module, given: tuple[Tensor]) -> None:
        seen.append(given[0])
        raise _ReachedError

    with layer.register_forward_pre_hook(note):
        for picture in pictures:
            with suppress(_ReachedError):
                network(picture)
    return seen


@torch.no_grad()
def _regress(whole: nn.Conv2d, inputs: list[Tensor], outputs: list[Tensor]) -> tuple[Tensor, Tensor]:
    """The 3x3 kernels (outputs, 9 * inputs) that best give `outputs`, and the covariance of the input patches."""
    old = whole.weight.flatten(1)
    covariance, cross = old.new_zeros(old.shape[1], old.shape[1]), torch.zeros_like(old)
    for given, wanted in zip(inputs, outputs, strict=True):
        patches, targets = F.unfold(given, 3, padding=1)[0], wanted[0].flatten(1).float()
        covariance.addmm_(patches, patches.T)
        cross.addmm_(targets if whole.bias is None else targets - whole.bias[:, None], patches.T)
    unit = covariance.diagonal().mean().clamp(min=1e-12)
    covariance = covariance / unit + RIDGE * torch.eye(len(covariance), device=old.device)
    return torch.linalg.solve(covariance, cross / unit + RIDGE * old, left=False), covariance


def _fit(whole: nn.Conv2d, rank: int, inputs: list[Tensor], outputs: list[Tensor]) -> Factored:
    kernels, covariance = _regress(whole, inputs, outputs)
    # Batch norm follows, so a quiet output matters as much as a loud one.
    loudness = ((kernels @ covariance) * kernels).sum(1, keepdim=True).sqrt()
    loudness = loudness + 0.1 * loudness.mean()
    kernels = kernels / loudness
    # As a matrix from (input, row) to (output, column), a factored kernel is one of low rank.
    count = whole.out_channels
    left, sizes, right = torch.linalg.svd(kernels.view(count, -1, 3).transpose(1, 2).flatten(0, 1), full_matrices=False)
    roots = sizes[:rank].sqrt()
    across, down = (nn.Parameter(part.contiguous()) for part in (left[:, :rank] * roots, roots[:, None] * right[:rank]))
    optimiser = torch.optim.LBFGS([across, down], max_iter=ITERATIONS, history_size=10, line_search_fn="strong_wolfe")

    def error() -> Tensor:
        optimiser.zero_grad()
        miss = (across @ down).view(count, 3, -1).transpose(1, 2).flatten(1) - kernels
        slope = miss.detach() @ covariance
        (2 * miss * slope).sum().backward()
        return (miss.detach() * slope).sum()

    optimiser.step(error)
    return _layer(whole, down.detach(), across.detach().view(count, 3, rank) * loudness[..., None])


def _layer(whole: nn.Conv2d, down: Tensor, across: Tensor) -> Factored:
    """From factors (rank, inputs * 3) and (outputs, 3, rank), in the form that suits 8 bits and further training."""
    rank = len(down)
    # The channels between the two factors share one 8-bit scale. A rotation evens out their sizes.
    rotation = torch.linalg.qr(torch.randn(rank, rank, generator=torch.Generator().manual_seed(0))).Q.to(down.device)
    balance = (across.std() / down.std()).sqrt()  # both will learn at one rate
    state = {
        "down.weight": (rotation @ down * balance).view(rank, -1, 3, 1),
        "across.weight": (across @ rotation.T / balance).transpose(1, 2)[:, :, None],
    }
    layer = Factored(whole, rank).to(down.device)
    layer.load_state_dict(state if whole.bias is None else state | {"across.bias": whole.bias})
    return layer
