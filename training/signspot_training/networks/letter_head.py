"""The classifier at the end of every recognizer."""

from __future__ import annotations

import unicodedata

import torch
from torch import Tensor, nn


def letter_parts(letter: str) -> set[str]:
    base, *marks = list(unicodedata.normalize("NFD", letter))
    return {f"own {letter}", f"glyph {base}", base.lower().replace("đ", "d"), f"upper {base.isupper()}", *marks}


class LetterHead(nn.Module):
    """A letter's logit sums those of its base, case and marks, so that rare letters learn from common ones."""

    membership: Tensor

    def __init__(self, width: int, letters: str) -> None:
        super().__init__()
        classes = [{"end"}, *map(letter_parts, letters)]
        self.part_names = sorted(set().union(*classes))
        membership = torch.tensor([[float(name in parts) for parts in classes] for name in self.part_names])
        self.register_buffer("membership", membership, persistent=False)
        self.parts = nn.Linear(width, len(self.part_names))

    def forward(self, tokens: Tensor) -> Tensor:
        return self.parts(tokens) @ self.membership
