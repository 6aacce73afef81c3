"""Draws each step's strips for the line reader, real and rendered, and finishes them on the device."""

from __future__ import annotations

import math
from random import Random

import numpy as np
import torch
from torch import Tensor

from signspot.geometry.rails import CROP_HEIGHT
from signspot.recognition.alphabet import Alphabet
from signspot_training.augmentation.camera import photograph
from signspot_training.augmentation.draws import Draws, whole_number
from signspot_training.augmentation.strip_framing import frame_lines, wobble
from signspot_training.config import RecognizerRecipe
from signspot_training.loop import Batch
from signspot_training.recognition.batches import BATCH_WIDTH, paint, textures_for
from signspot_training.recognition.pieces import Piece, join_pieces
from signspot_training.synthesis.backgrounds import Backgrounds
from signspot_training.synthesis.strip_ink import Ground, SetWord, render_strip
from signspot_training.synthesis.typesetter import Typesetter

WIDTH = 512
TEXTURES = 24
PRINTED = 0.52  # of the rendered strips; the rest are signs
SHRUNK_HEIGHTS = ((13, 17), (17, 22), (22, 29), (29, 40))
SLACK = 5.5  # pixels to each side of a letter's middle; narrow letters need that to get a step each
SPACE_REACH = 22  # pixels past a word's end

Spans = list[tuple[str, float, float]]  # each letter, and the columns between which it may be written


def _with_spaces(words: list[tuple[Spans, float, float]]) -> Spans:
    """Takes each word's letters, start and end. A network that sees only what is near cannot tell a wide gap from the
    end of the line, so a space follows every word."""
    spans: Spans = []
    for (letters, _, end), following in zip(words, [*(start for _, start, _ in words[1:]), math.inf], strict=False):
        spans += letters
        if following < math.inf or end + SPACE_REACH / 2 < WIDTH:
            spans.append((" ", min(end, following) - SLACK, max(min(following, end + SPACE_REACH), end) + SLACK / 2))
    return spans


def _rendered_spans(words: list[SetWord]) -> Spans:
    def around(letter: str, left: float, right: float) -> tuple[str, float, float]:
        middle, reach = (left + right) / 2, max((right - left) / 4, SLACK)
        return letter, middle - reach, middle + reach

    return _with_spaces(
        [
            ([around(c, *edge) for c, edge in zip(text, edges, strict=True)], edges[0][0], edges[-1][1])
            for text, edges in words
        ]
    )


def _real_spans(placed: list[tuple[Piece, float, float]], cased: bool) -> Spans:
    """Labels do not say where in a piece each letter is. Rendered strips teach that."""
    return _with_spaces(
        [
            ([(c if cased else c.lower(), start - SLACK, stop + SLACK) for c in piece.text], start, stop - SLACK)
            for piece, start, stop in placed
            if piece.text
        ]
    )


class StripBatches:
    def __init__(self, recipe: RecognizerRecipe, pieces: dict[str, list[Piece]], alphabet: Alphabet) -> None:
        self._alphabet = alphabet
        self._count = max(round(recipe.members["line"] * recipe.batch * BATCH_WIDTH / WIDTH), 2)
        self._typesetter = Typesetter(recipe.rendering, alphabet) if recipe.rendering else None
        self._backgrounds = Backgrounds(recipe.rendering.backgrounds) if recipe.rendering else None
        self._sources = [(pieces[name], source) for name, source in recipe.sources.items() if pieces[name]]
        if not self._sources and not self._typesetter:
            raise ValueError("the sources hold no word with a text")

    def draw(self, rng: Random) -> Batch:
        shares = [source.share for _, source in self._sources]
        real = min(math.ceil(self._count * sum(shares)), self._count) if self._typesetter else self._count
        batch: Batch = {}
        labels: list[tuple[Spans, bool, float]] = []  # also whether case is known, and sharpness
        if real:
            strips = np.empty((real, CROP_HEIGHT, WIDTH, 3), np.uint8)
            for index, (pool, source) in enumerate(rng.choices(self._sources, shares, k=real)):
                strips[index], placed = join_pieces(rng, pool, WIDTH)
                sharpness = min((piece.sharpness for piece, _, _ in placed), default=0)
                labels.append((_real_spans(placed, source.cased), source.cased, sharpness))
            batch["real"] = torch.from_numpy(strips)
        if self._typesetter and self._backgrounds and (count := self._count - real):
            printed = round(PRINTED * count)
            rendered = [render_strip(rng, self._typesetter, WIDTH, index < printed) for index in range(count)]
            labels += [(_rendered_spans(s.words), True, 0.7 if i < printed else 1) for i, s in enumerate(rendered)]
            textures = [self._backgrounds.band(rng, WIDTH, CROP_HEIGHT) for _ in range(min(TEXTURES, count))]
            batch |= {
                "printed": printed,
                "inks": torch.from_numpy(np.stack([strip.ink for strip in rendered])),
                "grounds": torch.from_numpy(np.stack([strip.grounds for strip in rendered])),
                "extents": torch.tensor([(strip.top, strip.bottom, strip.fill) for strip in rendered]),
                "textures": torch.from_numpy(np.stack(textures)),
            }
        order = rng.sample(range(self._count), self._count)  # damage is dealt out by place in the batch
        spans, cased, sharpnesses = zip(*(labels[index] for index in order), strict=True)
        letters = np.zeros((self._count, max(map(len, spans)) + 1), np.int64)
        windows = np.zeros((*letters.shape, 2), np.float32)
        for row, own in enumerate(spans):
            if own:
                letters[row, : len(own)] = self._alphabet.encode("".join(span[0] for span in own))
                windows[row, : len(own)] = [span[1:] for span in own]
        return batch | {
            "order": torch.tensor(order),
            "letters": torch.from_numpy(letters),
            "lengths": [len(own) for own in spans],
            "windows": torch.from_numpy(windows / WIDTH),
            "cased": torch.tensor(cased),
            "sharpness": torch.tensor(sharpnesses, dtype=torch.float32),
        }


def _paint(batch: Batch) -> Tensor:
    grounds, textures = batch["grounds"][:, None, None], textures_for(batch)
    ink = frame_lines(batch["inks"][:, None] / 255, batch["extents"], (grounds == Ground.RULE).float())
    strips = paint(ink, textures, batch["printed"])
    draw = Draws(strips)
    recoloured = torch.where(draw.chance(0.5), 1 - strips, strips).roll(1, 1) * draw.uniform(0.6, 1, 3)
    strips = torch.where(grounds == Ground.OTHER_COLOURS, recoloured, strips)
    strips = torch.where(grounds == Ground.CLUTTER, textures.roll((1, whole_number(0, WIDTH)), (0, 3)), strips)
    return torch.where(grounds == Ground.PLAIN, draw.uniform(0, 1, 3).lerp(draw.uniform(0, 1), 0.6), strips)


def finish_strips(batch: Batch) -> Tensor:
    """The strips that the line reader sees, in the order of the batch's letters."""
    parts = [wobble(batch["real"].permute(0, 3, 1, 2) / 255)] if "real" in batch else []
    strips = torch.cat([*parts, _paint(batch)] if "inks" in batch else parts)[batch["order"]]
    damaged = photograph(strips, batch["sharpness"].view(-1, 1, 1, 1), SHRUNK_HEIGHTS, (0.8, 1.4))
    strips = torch.where(Draws(strips).chance(0.1), strips, damaged)
    return strips.nan_to_num().contiguous(memory_format=torch.channels_last)
