"""The line reader: a small convolutional network that reads a whole strip of text with CTC."""

from __future__ import annotations

import torch.nn.functional as F
from torch import Tensor, nn

from signspot.recognition.alphabet import LETTERS
from signspot_training.networks.layers import Residual, conv_bn_relu
from signspot_training.networks.letter_head import LetterHead

WIDTH = 192
DILATIONS = (1, 2, 4, 8, 16)  # together they reach three heights to each side, enough to tell spaced letters from words
CONTRAST_REACH = 32  # in columns, to each side


def _nearby_mean(planes: Tensor) -> Tensor:
    columns = planes.mean(2, keepdim=True)
    return F.avg_pool2d(columns, (1, 2 * CONTRAST_REACH + 1), 1, (0, CONTRAST_REACH), count_include_pad=False)


def standardise_locally(strips: Tensor) -> Tensor:
    """Zero mean and unit contrast around each column, since a strip runs on past its text into other ground."""
    centred = strips - _nearby_mean(strips)
    spread = _nearby_mean(centred * centred).mean(1, keepdim=True).sqrt()
    return (centred * (spread + 0.03).reciprocal()).clamp(-4, 4)  # a narrow range leaves 8 bits fine steps


class Along(nn.Module):
    """Mixes each column with those `dilation` to its left and right."""

    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2d(WIDTH, WIDTH, (1, 3), padding=(0, dilation), dilation=(1, dilation), bias=False),
            nn.BatchNorm2d(WIDTH),
            nn.ReLU(),
            nn.Conv2d(WIDTH, WIDTH, 1, bias=False),
            last := nn.BatchNorm2d(WIDTH),
        )
        nn.init.constant_(last.weight, 0.2)

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x + self.body(x))


class LineReader(nn.Module):
    """Writes each letter at the letter's middle, and a space just after each word, the last one too."""

    def __init__(self, letters: str = LETTERS) -> None:
        super().__init__()
        self.options = {"letters": letters}
        self.local = nn.Sequential(
            conv_bn_relu(3, 32, 3, 2),
            conv_bn_relu(32, 48, 3, 2),
            Residual(48),
            conv_bn_relu(48, 64, 3, (2, 1)),
            Residual(64),
            conv_bn_relu(64, 128, 3, (2, 1)),
        )
        self.merge_rows = nn.Sequential(nn.Conv2d(128, WIDTH, (3, 1), bias=False), nn.BatchNorm2d(WIDTH), nn.ReLU())
        self.mix = nn.Sequential(*map(Along, DILATIONS))
        self.letters = LetterHead(WIDTH, letters)

    def forward(self, crops: Tensor) -> Tensor:
        """Logits (batch, width / 4, classes) for strips 48 high, of any width that is a multiple of 4."""
        columns = self.mix(self.merge_rows(self.local(standardise_locally(crops))))
        return self.letters(columns.squeeze(2).transpose(1, 2))
