"""Trains the recognizers, all on the same batches."""

from __future__ import annotations

import math
import sys
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor, nn

from signspot.recognition.alphabet import LETTERS, Alphabet
from signspot_training.checkpoints import MODELS
from signspot_training.config import RecognizerRecipe
from signspot_training.loop import Batch, accelerated
from signspot_training.recognition.batches import WordBatches, finish
from signspot_training.recognition.crops import load_words
from signspot_training.recognition.letters import with_letters
from signspot_training.recognition.losses import LOSSES, distillation_loss
from signspot_training.starting import save_network
from signspot_training.validation import WordSplit

WIDEST_FOR_SLOTS = 192  # wider crops hold more letters than ABINet and SPIN have slots


def _member(name: str, letters: str, start: dict[str, Any]) -> nn.Module:
    if name in start:
        return with_letters(start[name], letters)
    member: Any = MODELS[name](letters)
    if name == "spin" and "svtr" in start:
        member.borrow_encoder(start["svtr"])
    return member


class RecognizerJob:
    def __init__(self, recipe: RecognizerRecipe, start: dict[str, Any]) -> None:
        self.recipe = recipe
        words = {name: load_words(source) for name, source in recipe.sources.items()}
        known = next((start[name].options["letters"] for name in recipe.members if name in start), LETTERS)
        new = "".join(sorted({letter for group in words.values() for word in group for letter in word.text} - {*known}))
        if new and not recipe.learn_new_letters:
            readable = {name: [word for word in group if {*word.text}.isdisjoint(new)] for name, group in words.items()}
            count = sum(len(words[name]) - len(readable[name]) for name in words)
            print(f"leaving out {count} crops with letters outside the alphabet: {new}", file=sys.stderr)
            words, new = readable, ""
        elif new:
            print(f"new letters: {new}", file=sys.stderr)
        self.model = nn.ModuleDict({name: _member(name, known + new, start) for name in recipe.members})
        self._batches = WordBatches(recipe, words, Alphabet(known + new))
        self._validation = {name: WordSplit(split) for name, split in recipe.validation.items()}
        # Compiling takes a while for each width, which a member that sees part of each batch does not repay.
        self._forward = {
            name: accelerated(self.model[name], recipe.run) if share == 1 else self.model[name]
            for name, share in recipe.members.items()
        }

    def batch(self, step: int, seed: str) -> Batch:
        return self._batches.draw(step, Random(seed))

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        with torch.autocast(batch["letters"].device.type, enabled=False):
            crops = finish(batch)
        too_wide = batch["width"] > WIDEST_FOR_SLOTS and "svtr" in self.model
        counts = {name: math.ceil(share * len(crops)) for name, share in self.recipe.members.items()}
        # CTC waits for the device, so every network is started before any loss.
        logits = {name: self._forward[name](crops[:n]) for name, n in counts.items() if name == "svtr" or not too_wide}
        losses: dict[str, Tensor] = {
            name: LOSSES[name](output, batch["letters"][: counts[name]], batch["lengths"][: counts[name]])
            for name, output in reversed(logits.items())
        }
        if self.recipe.distillation and "abinet" in logits:
            losses["svtr"] = losses["svtr"] * (1 - self.recipe.distillation)
            losses["distillation"] = self.recipe.distillation * distillation_loss(logits["svtr"], logits["abinet"])
        return losses

    def validate(self, model: nn.ModuleDict) -> dict[str, float]:
        return {
            f"word_acc/{split}/{name}": words.word_acc(recognizer)
            for split, words in self._validation.items()
            for name, recognizer in model.items()
        }

    def save(self, model: nn.ModuleDict, folder: Path) -> None:
        for name, recognizer in model.items():
            save_network(name, recognizer, folder)
