"""A SAST-style head on the trunk's fused features."""

from __future__ import annotations

from torch import Tensor, nn

from signspot.detection import sast
from signspot_training.networks.layers import conv_bn_relu
from signspot_training.networks.trunk import FEATURES, STRIDE

WIDTH = 64


def _dilated(dilation: int) -> nn.Sequential:
    convolution = nn.Conv2d(WIDTH, WIDTH, 3, padding=dilation, dilation=dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(WIDTH), nn.ReLU())


class Sast(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.options: dict[str, object] = {}
        self.near = conv_bn_relu(FEATURES, WIDTH)
        self.far = nn.Sequential(_dilated(2), _dilated(4))
        upscale = STRIDE // sast.STRIDE
        self.maps = nn.Sequential(
            conv_bn_relu(WIDTH, WIDTH),
            nn.Conv2d(WIDTH, (1 + 2 * sast.PLACES) * upscale**2, 1),
            nn.PixelShuffle(upscale),
        )

    def forward(self, features: Tensor) -> Tensor:
        """Maps (batch, 15, height / 4, width / 4): the centre line's logit (TCL), then x and y to each place."""
        near = self.near(features)
        return self.maps(near + self.far(near))
