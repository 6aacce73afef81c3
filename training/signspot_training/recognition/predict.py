"""Greedy reading straight from PyTorch, for validation during training and for labelling."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np
import torch

from signspot.alphabet import BLANK, Alphabet
from signspot_training.networks import Svtr

CHUNK = 256


def _spell(classes: list[int], chances: list[float], ctc: bool) -> tuple[list[int], float]:
    if ctc:
        return [now for now, last in zip(classes, [BLANK, *classes], strict=False) if now not in (BLANK, last)], min(
            chances
        )
    end = [*classes, BLANK].index(BLANK)
    return classes[:end], min(chances[: end + 1])


@torch.no_grad()
def read_crops(recognizer: Any, crops: list[np.ndarray]) -> list[tuple[str, float]]:
    """Each crop's text, and the least probability among the steps that spelt it."""
    alphabet, device = Alphabet(recognizer.options["letters"]), next(recognizer.parameters()).device
    by_width, readings = defaultdict(list), {}
    for index, crop in enumerate(crops):
        by_width[crop.shape[1]].append(index)
    for chunk in (indices[at : at + CHUNK] for indices in by_width.values() for at in range(0, len(indices), CHUNK)):
        pixels = torch.from_numpy(np.stack([crops[index] for index in chunk])).to(device)
        logits = recognizer(pixels.permute(0, 3, 1, 2) / 255)
        chances, classes = (logits[0] if isinstance(logits, tuple) else logits).softmax(-1).max(-1)
        for index, row, row_chances in zip(chunk, classes.tolist(), chances.tolist(), strict=True):
            letters, chance = _spell(row, row_chances, isinstance(recognizer, Svtr))
            readings[index] = alphabet.decode(letters), chance
    return [readings[index] for index in range(len(crops))]
