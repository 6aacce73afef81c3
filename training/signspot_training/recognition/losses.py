"""The recognizers' losses. `letters` (batch, n) holds each word's classes, then zeros."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from signspot.recognition.alphabet import BLANK
from signspot_training.networks.abinet import AbinetLogits

OUT_OF_PLACE = -16.0  # added to the log-probability of a letter where it does not stand
UNSCORED = -100
UNLIKELY = 0.05  # beside the best letter; what lies below is mostly label smoothing


def ctc_loss(logits: Tensor, letters: Tensor, lengths: list[int]) -> Tensor:
    frames = logits.float().log_softmax(-1).transpose(0, 1)
    total = F.ctc_loss(frames, letters, [len(frames)] * len(letters), lengths, reduction="sum", zero_infinity=True)  # type: ignore[arg-type]
    return total / max(sum(lengths), 1)


def placed_ctc_loss(logits: Tensor, letters: Tensor, lengths: list[int], windows: Tensor) -> Tensor:
    """CTC over the paths that write each letter within its window (batch, n, 2), given in shares of the width."""
    steps = (torch.arange(logits.shape[1], device=logits.device)[:, None] + 0.5) / logits.shape[1]
    inside = (windows[:, None, :, 0] <= steps) & (steps <= windows[:, None, :, 1])
    log_probs = logits.float().log_softmax(-1)
    allowed = torch.zeros_like(log_probs).scatter_add_(2, letters[:, None].expand_as(inside), inside.float())
    allowed[..., BLANK] = 1
    placed = log_probs + OUT_OF_PLACE * (allowed == 0)
    # PyTorch's CTC needs steps that sum to one, so what the windows took away is counted beside it.
    return ctc_loss(placed, letters, lengths) - placed.logsumexp(-1).sum() / max(sum(lengths), 1)


def without_case(logits: Tensor, alphabet: str) -> Tensor:
    """Each small letter takes in its capital's probability."""
    small, capital = _case_pairs(alphabet, logits.device)
    merged = logits.index_copy(-1, small, torch.logaddexp(logits[..., small], logits[..., capital]))
    return merged.index_fill(-1, capital, -1e4)


@cache
def _case_pairs(alphabet: str, device: torch.device) -> Tensor:
    classes = {letter: index for index, letter in enumerate(alphabet, start=1)}
    pairs = [(classes[c.lower()], classes[c]) for c in alphabet if c.lower() != c and c.lower() in classes]
    return torch.tensor(pairs, device=device).T.contiguous()


def slot_loss(logits: Tensor, letters: Tensor) -> Tensor:
    """Cross-entropy of each letter and of the word's end. Words with more letters than slots are left out."""
    slots = logits.shape[1]
    lengths = (letters > 0).sum(1, keepdim=True)
    scored = (torch.arange(slots, device=letters.device) <= lengths) & (lengths < slots)
    targets = F.pad(letters, (0, slots - letters.shape[1])).where(scored, UNSCORED)
    total = F.cross_entropy(logits.float().flatten(0, 1), targets.flatten(), reduction="sum", label_smoothing=0.02)
    return total / scored.sum().clamp(min=1)


def abinet_loss(logits: AbinetLogits, letters: Tensor, lengths: list[int]) -> Tensor:
    fused, vision, language = (slot_loss(part, letters) for part in logits[:3])
    return fused + vision + 0.3 * language + 0.5 * ctc_loss(logits.ctc, letters, lengths)


def distillation_loss(logits: Tensor, taught: AbinetLogits) -> Tensor:
    """CTC on a text drawn from the teacher's belief, since the steps of the two networks do not line up."""
    belief = taught.fused.detach().float().softmax(-1)
    likely = belief * (belief > UNLIKELY * belief.amax(-1, keepdim=True))
    letters = torch.multinomial(likely.flatten(0, 1), 1).view(belief.shape[:2])
    return ctc_loss(logits, letters, (letters > 0).cumprod(1).sum(1).tolist())


LOSSES: dict[str, Callable[[Any, Tensor, list[int]], Tensor]] = {
    "svtr": ctc_loss,
    "abinet": abinet_loss,
    "spin": lambda logits, letters, _: slot_loss(logits, letters),
}
