"""A SPIN-style recognizer: a learnt change of the crop's intensities, then an encoder and an attention decoder."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from signspot.recognition.alphabet import LETTERS
from signspot_training.networks.abinet import SLOTS
from signspot_training.networks.layers import (
    FREQUENCIES,
    TransformerLayer,
    column_waves,
    conv_bn_relu,
    encoder,
    standardise,
)
from signspot_training.networks.letter_head import LetterHead
from signspot_training.networks.svtr import WIDTH, Svtr, local_mixer

EXPONENTS = (0.25, 0.5, 0.75, 1.0, 1.33, 2.0, 4.0)


class ChromaticRectifier(nn.Module):
    """SPIN proper: blends in a coarse map of offsets, then remaps intensities by a weighted sum of their powers."""

    def __init__(self) -> None:
        super().__init__()
        self.look = nn.Sequential(conv_bn_relu(3, 16, 3, 2), conv_bn_relu(16, 32, 3, 2), conv_bn_relu(32, 32, 3, 2))
        self.offsets = nn.Conv2d(32, 3, 3, padding=1)
        self.settings = nn.Linear(32, len(EXPONENTS) + 1)
        # It starts as the identity: all weight on the first power, and the offsets' gate nearly shut.
        self.settings.weight.data.zero_()
        self.settings.bias.data.copy_(torch.tensor([*(float(power == 1) for power in EXPONENTS), -4]))

    def forward(self, crops: Tensor) -> Tensor:
        seen = self.look(standardise(F.avg_pool2d(crops, 2)))
        *weights, gate = self.settings(seen.mean((2, 3)))[..., None, None].split(1, 1)
        offsets = F.interpolate(self.offsets(seen).sigmoid(), crops.shape[2:], mode="bilinear")
        logs = (crops + (offsets - crops) * gate.sigmoid()).clamp(min=1e-3).log()
        return torch.stack([w * (logs * power).exp() for w, power in zip(weights, EXPONENTS, strict=True)]).sum(0)


class Spin(nn.Module):
    def __init__(self, letters: str = LETTERS) -> None:
        super().__init__()
        self.options = {"letters": letters}
        self.rectifier = ChromaticRectifier()
        self.local = local_mixer()
        self.mix = encoder(WIDTH, 2)
        self.embed_column = nn.Linear(2 * FREQUENCIES, WIDTH)
        self.slots = nn.Parameter(0.5 * torch.randn(SLOTS, WIDTH))
        self.looks = nn.ModuleList([TransformerLayer(WIDTH), TransformerLayer(WIDTH)])
        self.norm = nn.LayerNorm(WIDTH)
        self.letters = LetterHead(WIDTH, letters)

    def forward(self, crops: Tensor) -> Tensor:
        """Logits (batch, 26, classes) for crops 48 high, of any width that is a multiple of 4."""
        grid = self.local(standardise(self.rectifier(crops))).permute(0, 2, 3, 1)
        memory = self.mix((grid + self.embed_column(column_waves(grid).to(self.slots.dtype))).flatten(1, 2))
        slots = self.slots.expand(crops.shape[0], -1, -1)
        for look in self.looks:
            slots = look(slots, memory)
        return self.letters(self.norm(slots))

    def borrow_encoder(self, svtr: Svtr) -> None:
        """Starts from a trained SVTR's first layers, which saves most of the training."""
        self.local.load_state_dict(svtr.local.state_dict())
        self.mix[:2].load_state_dict(svtr.mix[:2].state_dict())
        self.embed_column.weight.data.mul_(0.3)
