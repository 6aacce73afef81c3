"""An ABINet-style recognizer: a vision model, a cloze language model over its guess, and a gate between them."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn

from signspot.recognition.alphabet import LETTERS
from signspot_training.networks.layers import (
    FREQUENCIES,
    Residual,
    TransformerLayer,
    column_waves,
    conv_bn_relu,
    encoder,
    standardise,
)
from signspot_training.networks.letter_head import LetterHead

WIDTH = 256
ROWS = 3
MAX_LETTERS = 25
SLOTS = MAX_LETTERS + 1  # the last letter is followed by the end of the word


class AbinetLogits(NamedTuple):
    fused: Tensor  # (batch, 26, classes), like the next two
    vision: Tensor
    language: Tensor
    ctc: Tensor  # (batch, width / 4, classes); only speeds up training


class Abinet(nn.Module):
    def __init__(self, letters: str = LETTERS) -> None:
        super().__init__()
        self.options = {"letters": letters}
        self.local = nn.Sequential(
            conv_bn_relu(3, 32, 3, 2),
            conv_bn_relu(32, 48),
            conv_bn_relu(48, 96, 3, 2),
            Residual(96),
            Residual(96),
            conv_bn_relu(96, 192, 3, (2, 1)),
            Residual(192),
            Residual(192),
            conv_bn_relu(192, WIDTH, 3, (2, 1)),
        )
        self.embed_column = nn.Linear(2 * FREQUENCIES, WIDTH)
        self.row_embedding = nn.Parameter(0.1 * torch.randn(ROWS, 1, WIDTH))
        self.mix = encoder(WIDTH, 3)
        self.slots = nn.Parameter(0.5 * torch.randn(SLOTS, WIDTH))
        self.first_look = TransformerLayer(WIDTH)
        self.between_slots = TransformerLayer(WIDTH)
        self.second_look = TransformerLayer(WIDTH)
        self.vision_norm = nn.LayerNorm(WIDTH)
        self.embed_guess = nn.Linear(len(letters) + 1, WIDTH)
        self.cloze = nn.ModuleList([TransformerLayer(WIDTH), TransformerLayer(WIDTH)])
        self.language_norm = nn.LayerNorm(WIDTH)
        self.gate = nn.Linear(2 * WIDTH, WIDTH)
        self.vision_letters = LetterHead(WIDTH, letters)
        self.language_letters = LetterHead(WIDTH, letters)
        self.fused_letters = LetterHead(WIDTH, letters)
        self.ctc_letters = LetterHead(WIDTH, letters)

    def forward(self, crops: Tensor) -> AbinetLogits:
        memory = self._encode(crops)
        slots = self.slots.expand(crops.shape[0], -1, -1)
        seen = self.vision_norm(self.second_look(self.between_slots(self.first_look(slots, memory)), memory))
        vision = self.vision_letters(seen)
        said = self._complete(vision.detach(), slots)
        gate = self.gate(torch.cat([seen, said], -1)).sigmoid()
        fused = self.fused_letters(gate * seen + (1 - gate) * said)
        columns = memory.unflatten(1, (ROWS, -1)).mean(1)
        return AbinetLogits(fused, vision, self.language_letters(said), self.ctc_letters(columns))

    def _encode(self, crops: Tensor) -> Tensor:
        grid = self.local(standardise(crops)).permute(0, 2, 3, 1)
        place = self.embed_column(column_waves(grid).to(self.slots.dtype))
        return self.mix((grid + self.row_embedding + place).flatten(1, 2))

    def _complete(self, vision: Tensor, slots: Tensor) -> Tensor:
        """Predicts each letter from the guesses for all the others."""
        guesses = 8 * self.embed_guess(vision.softmax(-1)) + slots
        others = ~torch.eye(SLOTS, dtype=torch.bool, device=slots.device)
        for layer in self.cloze:
            slots = layer(slots, guesses, others)
        return self.language_norm(slots)
