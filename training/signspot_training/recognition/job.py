"""Trains the recognizers, side by side and to one alphabet."""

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
from signspot_training.recognition.losses import LOSSES, distillation_loss, placed_ctc_loss, without_case
from signspot_training.recognition.pieces import load_pieces
from signspot_training.recognition.strip_batches import StripBatches, finish_strips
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


def _letters_in(groups: dict[str, list[Any]]) -> set[str]:
    return {letter for group in groups.values() for word in group for letter in word.text}


def _readable(groups: dict[str, list[Any]], letters: str) -> dict[str, list[Any]]:
    known = set(letters)
    kept = {name: [word for word in group if known.issuperset(word.text)] for name, group in groups.items()}
    if count := sum(len(groups[name]) - len(kept[name]) for name in groups):
        others = "".join(sorted(_letters_in(groups) - known))
        print(f"leaving out {count} crops with letters outside the alphabet: {others}", file=sys.stderr)
    return kept


class RecognizerJob:
    """The line reader learns from strips, and the others from words."""

    def __init__(self, recipe: RecognizerRecipe, start: dict[str, Any]) -> None:
        self.recipe = recipe
        self._word_shares = {name: share for name, share in recipe.members.items() if name != "line"}
        words = {name: load_words(source) for name, source in recipe.sources.items() if self._word_shares}
        pieces = {name: load_pieces(source) for name, source in recipe.sources.items() if "line" in recipe.members}
        letters = next((start[name].options["letters"] for name in recipe.members if name in start), LETTERS)
        if recipe.full_alphabet:
            letters += "".join(letter for letter in LETTERS if letter not in letters)
        if recipe.learn_new_letters and (new := (_letters_in(words) | _letters_in(pieces)) - set(letters)):
            print(f"new letters: {''.join(sorted(new))}", file=sys.stderr)
            letters += "".join(sorted(new))
        self.model = nn.ModuleDict({name: _member(name, letters, start) for name in recipe.members})
        self._letters, alphabet = letters, Alphabet(letters)
        self._words = WordBatches(recipe, _readable(words, letters), alphabet) if self._word_shares else None
        self._strips = StripBatches(recipe, _readable(pieces, letters), alphabet) if "line" in self.model else None
        self._validation = {name: WordSplit(split) for name, split in recipe.validation.items()}
        # Compiling takes a while for each width, which a member that sees part of each batch does not repay.
        self._forward = {
            name: accelerated(self.model[name], recipe.run) if share == 1 else self.model[name]
            for name, share in recipe.members.items()
        }

    def batch(self, step: int, seed: str) -> Batch:
        rng = Random(seed)
        words = {"words": self._words.draw(step, rng)} if self._words else {}
        return words | ({"strips": self._strips.draw(rng)} if self._strips else {})

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        words = self._word_losses(batch["words"]) if "words" in batch else {}
        return words | ({"line": self._line_loss(batch["strips"])} if "strips" in batch else {})

    def _line_loss(self, batch: Batch) -> Tensor:
        with torch.autocast(batch["letters"].device.type, enabled=False):
            strips = finish_strips(batch)
        logits = self._forward["line"](strips).float()
        logits = logits.where(batch["cased"][:, None, None], without_case(logits, self._letters))
        return placed_ctc_loss(logits, batch["letters"], batch["lengths"], batch["windows"])

    def _word_losses(self, batch: Batch) -> dict[str, Tensor]:
        with torch.autocast(batch["letters"].device.type, enabled=False):
            crops = finish(batch)
        too_wide = batch["width"] > WIDEST_FOR_SLOTS and "svtr" in self.model
        counts = {name: math.ceil(share * len(crops)) for name, share in self._word_shares.items()}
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
