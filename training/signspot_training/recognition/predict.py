"""Greedy reading straight from PyTorch, for validation during training and for labelling."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any

import numpy as np
import torch

from signspot.recognition.decoding import Ctc, Slots
from signspot_training.networks import LineReader, Svtr

CHUNK = 256


@torch.no_grad()
def read_crops(recognizer: Any, crops: list[np.ndarray]) -> list[tuple[str, float]]:
    """Each crop's text, and the least probability among the steps that spelt it."""
    by_width, readings, ctc = defaultdict(list), {}, isinstance(recognizer, LineReader | Svtr)
    decoding, device = (Ctc if ctc else Slots)(recognizer.options["letters"]), next(recognizer.parameters()).device
    for index, crop in enumerate(crops):
        by_width[crop.shape[1]].append(index)
    for chunk in (indices[at : at + CHUNK] for indices in by_width.values() for at in range(0, len(indices), CHUNK)):
        pixels = torch.from_numpy(np.stack([crops[index] for index in chunk])).to(device)
        logits = recognizer(pixels.permute(0, 3, 1, 2) / 255)
        log_probs = (logits[0] if isinstance(logits, tuple) else logits).log_softmax(-1).cpu().numpy()
        for index, text, best in zip(chunk, decoding.best_texts(log_probs), log_probs.max(2), strict=True):
            readings[index] = (
                text.strip(),
                math.exp(best[: None if ctc else len(text) + 1].min()),
            )
    return [readings[index] for index in range(len(crops))]
