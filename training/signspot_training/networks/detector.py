"""CT-Net and DB++ on one trunk."""

from __future__ import annotations

from typing import Any

from torch import Tensor, nn

from signspot_training.networks.contour_stage import ContourStage
from signspot_training.networks.factored import factor_layers
from signspot_training.networks.init_head import InitHead
from signspot_training.networks.layers import conv_bn_relu
from signspot_training.networks.trunk import FEATURES, Trunk


class DbHead(nn.Sequential):
    """Logits (batch, 2, height / 2, width / 2) of DB's kernel and threshold maps."""

    def __init__(self) -> None:
        super().__init__(conv_bn_relu(FEATURES, 64), nn.Conv2d(64, 2 * 4 * 4, 1), nn.PixelShuffle(4))


class Detector(nn.Module):
    """`ranks` names the convolutions that are factored, each with the channels between its two factors."""

    def __init__(
        self,
        backbone: str = "resnet18",
        ordered: bool = True,
        ranks: dict[str, int] | None = None,
        **backbone_options: Any,
    ) -> None:
        super().__init__()
        self.options: dict[str, Any] = {"backbone": backbone, "ordered": ordered, **backbone_options}
        self.options.pop("pretrained", None)  # saved weights replace the download
        self.trunk = Trunk(backbone, **backbone_options)
        self.init_head = InitHead(ordered)
        self.db_head = DbHead()
        self.stages = nn.ModuleList([ContourStage(), ContourStage()])
        if ranks:
            self.options["ranks"] = ranks
            factor_layers(self, ranks)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The dense outputs: fused features, the init head's features and centre logits, and DB's logits."""
        features = self.trunk(images)
        enhanced, centres = self.init_head(features)
        return features, enhanced, centres, self.db_head(features)
