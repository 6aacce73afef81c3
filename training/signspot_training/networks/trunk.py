"""The feature extractor that every detector shares."""

from __future__ import annotations

from typing import Any

import timm
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from signspot_training.networks.layers import conv_bn, conv_bn_relu

STRIDE = 8
FEATURES = 96
LEVEL_WIDTH = FEATURES // 2


def _narrow_stem(resnet: Any, width: int) -> None:
    """timm keeps a ResNet's stem 64 wide whatever its stages' widths, and the stem runs on the most pixels."""
    resnet.conv1, resnet.bn1 = conv_bn(3, width, 7, 2)
    resnet.layer1[0].conv1 = nn.Conv2d(width, width, 3, padding=1, bias=False)
    resnet.layer1[0].downsample = None


class Trunk(nn.Module):
    """A timm backbone, an FPN and DB++'s adaptive scale fusion. Height and width are multiples of 32."""

    def __init__(self, backbone: str = "resnet18", **backbone_options: Any) -> None:
        super().__init__()
        resnet: Any = timm.create_model(backbone, features_only=True, out_indices=(1, 2, 3, 4), **backbone_options)
        if "channels" in backbone_options:
            _narrow_stem(resnet, backbone_options["channels"][0])
        self.backbone = resnet
        finest, *deeper = resnet.feature_info.channels()
        self.fine = conv_bn_relu(finest, LEVEL_WIDTH, 3, 2)
        self.lateral = nn.ModuleList(conv_bn(channels, FEATURES, 1) for channels in deeper)
        self.context = nn.Sequential(
            nn.Conv2d(FEATURES, FEATURES, 9, padding=4, groups=FEATURES, bias=False),
            conv_bn_relu(FEATURES, FEATURES, 1),
        )
        self.smooth = nn.ModuleList(conv_bn_relu(FEATURES, LEVEL_WIDTH) for _ in deeper)
        self.scale_weights = nn.Conv2d(4 * LEVEL_WIDTH, 4, 1)
        self.fuse = nn.Sequential(conv_bn_relu(4 * LEVEL_WIDTH, FEATURES, 1), conv_bn_relu(FEATURES, FEATURES))

    def forward(self, images: Tensor) -> Tensor:
        """Returns the fused features (batch, 96, height / 8, width / 8): F_e in CT-Net."""
        finest, *deeper = self.backbone((images - 0.45) * (1 / 0.225))
        p8, p16, p32 = (layer(level) for layer, level in zip(self.lateral, deeper, strict=True))
        p32 = p32 + self.context(p32)
        p16 = p16 + F.interpolate(p32, scale_factor=2)
        p8 = p8 + F.interpolate(p16, scale_factor=2)
        s8, s16, s32 = (layer(level) for layer, level in zip(self.smooth, (p8, p16, p32), strict=True))
        levels = [self.fine(finest), s8, F.interpolate(s16, scale_factor=2), F.interpolate(s32, scale_factor=4)]
        weights = self.scale_weights(torch.cat(levels, 1)).sigmoid().split(1, 1)
        return self.fuse(torch.cat([level * weight for level, weight in zip(levels, weights, strict=True)], 1))
