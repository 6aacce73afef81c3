"""An SVTR-style recognizer: local mixing by convolution, global mixing by attention, read with CTC."""

from __future__ import annotations

from torch import Tensor, nn

from signspot.recognition.alphabet import LETTERS
from signspot_training.networks.layers import Residual, conv_bn_relu, encoder, standardise
from signspot_training.networks.letter_head import LetterHead

WIDTH = 192
LINE_WIDTH = 256


def local_mixer() -> nn.Sequential:
    return nn.Sequential(
        conv_bn_relu(3, 32, 3, 2),
        conv_bn_relu(32, 64, 3, 2),
        Residual(64),
        Residual(64),
        conv_bn_relu(64, 128, 3, (2, 1)),
        Residual(128),
        Residual(128),
        conv_bn_relu(128, WIDTH, 3, (2, 1)),
    )


class Svtr(nn.Module):
    def __init__(self, letters: str = LETTERS) -> None:
        super().__init__()
        self.options = {"letters": letters}
        self.local = local_mixer()
        self.mix = encoder(WIDTH, 3)
        self.merge_rows = nn.Conv2d(WIDTH, LINE_WIDTH, 3, padding=(0, 1))
        self.line = encoder(LINE_WIDTH, 1)
        self.letters = LetterHead(LINE_WIDTH, letters)

    def forward(self, crops: Tensor) -> Tensor:
        """Logits (batch, width / 4, classes) for crops 48 high, of any width that is a multiple of 4."""
        grid = self.local(standardise(crops))
        mixed = self.mix(grid.flatten(2).transpose(1, 2)).transpose(1, 2).unflatten(2, grid.shape[2:])
        return self.letters(self.line(self.merge_rows(mixed).squeeze(2).transpose(1, 2)))
