"""Greedy reading straight from PyTorch, for validation during training and for labelling."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any

import numpy as np
import torch

from signspot.recognition.alphabet import Alphabet
from signspot.recognition.decoding import likely_readings
from signspot_training.networks import LineReader, Svtr

CHUNK = 256


@torch.no_grad()
def read_crops(recognizer: Any, crops: list[np.ndarray]) -> list[tuple[str, float]]:
    """Each crop's text, and the least probability among the steps that spelt it."""
    alphabet, device = Alphabet(recognizer.options["letters"]), next(recognizer.parameters()).device
    by_width, readings, ctc = defaultdict(list), {}, isinstance(recognizer, LineReader | Svtr)
    for index, crop in enumerate(crops):
        by_width[crop.shape[1]].append(index)
    for chunk in (indices[at : at + CHUNK] for indices in by_width.values() for at in range(0, len(indices), CHUNK)):
        pixels = torch.from_numpy(np.stack([crops[index] for index in chunk])).to(device)
        logits = recognizer(pixels.permute(0, 3, 1, 2) / 255)
        log_probs = (logits[0] if isinstance(logits, tuple) else logits).log_softmax(-1).cpu().numpy()
        for index, (letters, *_), best in zip(chunk, likely_readings(log_probs, ctc), log_probs.max(2), strict=True):
            readings[index] = (
                alphabet.decode(letters).strip(),
                math.exp(best[: None if ctc else len(letters) + 1].min()),
            )
    return [readings[index] for index in range(len(crops))]
