"""The recognizers' losses. `letters` (batch, n) holds each word's classes, then zeros."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from signspot_training.networks.abinet import AbinetLogits

UNSCORED = -100
UNLIKELY = 0.05  # beside the best letter; what lies below is mostly label smoothing


def ctc_loss(logits: Tensor, letters: Tensor, lengths: list[int]) -> Tensor:
    frames = logits.float().log_softmax(-1).transpose(0, 1)
    total = F.ctc_loss(frames, letters, [len(frames)] * len(letters), lengths, reduction="sum", zero_infinity=True)  # type: ignore[arg-type]
    return total / max(sum(lengths), 1)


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
