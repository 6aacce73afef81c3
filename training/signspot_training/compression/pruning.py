"""Makes a narrow detector from a trained one, by keeping its ResNet's strongest channels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from timm.models.resnet import BasicBlock
from torch import Tensor, nn

from signspot_training.networks import Detector


def _strongest(norms: list[nn.BatchNorm2d], readers: list[nn.Conv2d], count: int) -> Tensor:
    """A channel matters by how large it is, times how much its readers make of it."""
    sizes = torch.stack([norm.weight.square() + norm.bias.clamp(min=0).square() for norm in norms]).sum(0).sqrt()
    uses = torch.stack([conv.weight.square().sum((0, 2, 3)) / conv.weight.square().sum() for conv in readers]).sum(0)
    return (sizes * uses.sqrt()).topk(count).indices.sort().values


@torch.no_grad()
def prune(teacher: Detector, widths: Sequence[int]) -> Detector:
    resnet: Any = teacher.trunk.backbone
    if not isinstance(resnet.layer1[0], BasicBlock):
        raise ValueError("slim needs a ResNet of basic blocks, such as resnet18")
    if "ranks" in teacher.options:
        raise ValueError("slim needs weights that are not factored: prune first, then compress")
    if any(width > own for width, own in zip(widths, resnet.feature_info.channels(), strict=True)):
        raise ValueError(f"slim cannot be wider than the starting weights: {resnet.feature_info.channels()}")
    state = dict(teacher.state_dict())
    names = {module: name for name, module in teacher.named_modules()}

    def keep(writers: list[tuple[nn.Conv2d, nn.BatchNorm2d]], readers: list[nn.Conv2d], count: int) -> None:
        kept = _strongest([norm for _, norm in writers], readers, count)
        for module in (module for pair in writers for module in pair):
            for key, tensor in module.state_dict(prefix=f"{names[module]}.").items():
                if tensor.ndim:
                    state[key] = state[key][kept]
        for conv in readers:
            state[f"{names[conv]}.weight"] = state[f"{names[conv]}.weight"][:, kept]

    layers = [resnet.layer1, resnet.layer2, resnet.layer3, resnet.layer4]
    necks: list[Any] = [teacher.trunk.fine, *teacher.trunk.lateral]
    for index, (layer, width) in enumerate(zip(layers, widths, strict=True)):
        for block in layer:
            keep([(block.conv1, block.bn1)], [block.conv2], width)
        # All that a stage's shortcuts join must keep the same channels.
        entry = (resnet.conv1, resnet.bn1) if index == 0 else tuple(layer[0].downsample)
        readers = [block.conv1 for block in layer[min(index, 1) :]] + [necks[index][0]]
        for following in layers[index + 1 : index + 2]:
            readers += [following[0].conv1, following[0].downsample[0]]
        keep([entry, *((block.conv2, block.bn2) for block in layer)], readers, width)
    options: dict[str, Any] = teacher.options | {"channels": list(widths)}
    student = Detector(**options)
    student.load_state_dict(state)
    return student
