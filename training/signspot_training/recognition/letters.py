"""Widens a recognizer's alphabet, keeping all that it has learnt."""

from __future__ import annotations

from typing import Any

import torch

from signspot_training.networks.letter_head import LetterHead

NEW_LETTER_BIAS = -2.0  # until it has been learnt, a new letter loses to the one it is built on


@torch.no_grad()
def with_letters(recognizer: Any, letters: str) -> Any:
    """`letters` begins with the recognizer's own. A new letter starts from the parts that it shares with them."""
    if letters == recognizer.options["letters"]:
        return recognizer
    wider, state = type(recognizer)(letters), recognizer.state_dict()
    for name, head in wider.named_modules():
        if isinstance(head, LetterHead):
            old = recognizer.get_submodule(name)
            rows = [head.part_names.index(part) for part in old.part_names]
            head.parts.weight.zero_()[rows] = old.parts.weight
            head.parts.bias.fill_(NEW_LETTER_BIAS)[rows] = old.parts.bias
            state |= head.state_dict(prefix=f"{name}.")
    if (guesses := state.get("embed_guess.weight")) is not None:
        state["embed_guess.weight"] = torch.cat([guesses, wider.embed_guess.weight[:, guesses.shape[1] :]], 1)
    wider.load_state_dict(state)
    return wider
