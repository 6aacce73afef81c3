"""Draws each step's words, real and rendered, and finishes them on the device."""

from __future__ import annotations

import math
from dataclasses import replace
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor

from signspot.geometry.rails import CROP_HEIGHT
from signspot.recognition.alphabet import Alphabet
from signspot_training.augmentation.camera import photograph
from signspot_training.augmentation.framing import frame, neighbours, random_pose, sample
from signspot_training.config import RecognizerRecipe
from signspot_training.loop import Batch
from signspot_training.recognition.crops import Word, stored_size, suits
from signspot_training.synthesis.backgrounds import Backgrounds
from signspot_training.synthesis.lettering import letter
from signspot_training.synthesis.phrases import phrase
from signspot_training.synthesis.printing import print_on_paper
from signspot_training.synthesis.texts import Vocabulary
from signspot_training.synthesis.typesetter import Typesetter, set_line
from signspot_training.synthesis.unreadable import LATIN_TWINS, MIRRORED, UPSIDE_DOWN, as_seen

BATCH_WIDTH = 96
MAX_LETTERS = {64: 7, 96: 14, 192: 25, 384: 64}
POSE_STRENGTH = {64: 0.3, 96: 1.0, 192: 0.4, 384: 0.1}  # a word that is bent far has a squat box, and so a narrow crop
MAX_REPEAT = 1.1  # how far past its share a source may fill one width's batches
TEXTURES = 64
PRINTED, OTHER_SCRIPTS, FLIPPED = 0.3, 0.02, 0.025  # shares of the rendered words


def _text_for(rng: Random, vocabulary: Vocabulary, width: int, usual_case: bool) -> str:
    """A text of a length that would come in a crop of this width, or "" to draw again."""
    if width == 384:
        text = vocabulary.long_text(rng, round(10 + 48 * rng.random() ** 1.4))
    elif width == 192 and rng.random() < 0.06:
        text = vocabulary.long_text(rng, rng.randint(8, 20))
    elif usual_case:
        kind = rng.choice(["phrase", "phrase", "phrase", "phrase", "value", "aside", "name", "lone", "rare", "rare"])
        text = rng.choice(phrase(rng, vocabulary, kind).split())
    else:
        text = vocabulary.token(rng)
        if rng.random() < 0.02:
            text += " " + vocabulary.token(rng)
    count = len(text)
    odds = {64: 2.2 - 0.3 * count, 96: min(0.2 + 0.2 * count, 1.8 - 0.11 * count), 192: max(0.02, 0.3 * count - 1.2)}
    return text if count <= MAX_LETTERS[width] and rng.random() < odds.get(width, 1) else ""


def _set_word(rng: Random, typesetter: Typesetter, width: int, printed: bool) -> tuple[np.ndarray, str]:
    """A word's ink, and what a recognizer should write for it."""
    from_line = printed or rng.random() < 0.2
    style = (
        typesetter.line_style(rng, printed) if from_line else typesetter.style(rng, width == 384 and rng.random() < 0.6)
    )
    kind = rng.random() if typesetter.alphabet.has_unknown and width < 384 else 1
    if kind < OTHER_SCRIPTS and typesetter.others.scripts:
        face, words = typesetter.others.words(rng, 1)
        text = words[0][: MAX_LETTERS[width]]
        return set_line(rng, replace(style, face=face), [text])[0], as_seen(text, LATIN_TWINS)
    text = typesetter.text(style, lambda vocabulary: _text_for(rng, vocabulary, width, from_line))
    ink, _ = set_line(rng, style, [text])
    if kind < OTHER_SCRIPTS + FLIPPED:
        flip = rng.choice([MIRRORED, UPSIDE_DOWN])
        return ink[:: flip.rows, ::-1], as_seen(text[::-1], flip.twins)
    return ink, typesetter.alphabet.spell(text)


def render_word(rng: Random, typesetter: Typesetter, width: int, printed: bool = False) -> Word:
    ink, text = _set_word(rng, typesetter, width, printed)
    aspect = max(ink.shape[1] / ink.shape[0] * math.exp(rng.gauss(-0.1, 0.2)), 0.25)
    columns = width if ink.shape[1] > 14 or rng.random() < 0.5 else width // 3  # a lone "I" is seldom boxed tightly
    if ink.shape[1] > 1.5 * columns:
        ink = cv2.blur(ink, (round(ink.shape[1] / columns), 1))
    pixels = np.zeros(stored_size(width)[::-1], np.uint8)
    top, left = (pixels.shape[0] - CROP_HEIGHT) // 2, (pixels.shape[1] - columns) // 2
    pixels[top : top + CROP_HEIGHT, left : left + columns] = cv2.resize(ink, (columns, CROP_HEIGHT))
    pose_odds = 0.02 if printed else 0.4 if len(text) > 4 else 0.16
    # Crowded letters survive less damage.
    return Word(pixels, text, aspect, pose_odds, min(width / len(text) / 14, 1) ** 2)


class WordBatches:
    def __init__(self, recipe: RecognizerRecipe, words: dict[str, list[Word]], alphabet: Alphabet) -> None:
        self._recipe, self._alphabet = recipe, alphabet
        self._typesetter = Typesetter(recipe.rendering, alphabet) if recipe.rendering else None
        self._backgrounds = Backgrounds(recipe.rendering.backgrounds) if recipe.rendering else None
        groups = [
            ([word for word in words[name] if word.text], source.share) for name, source in recipe.sources.items()
        ]
        groups.append(([word for group in words.values() for word in group if not word.text], recipe.blanks))
        self._pools = {width: self._pools_for(width, groups) for width in set(recipe.widths)}
        self._widths = [width for width in recipe.widths if self._typesetter or self._pools[width]]
        if not self._widths:
            raise ValueError("the sources hold no word with a text")

    def _pools_for(self, width: int, groups: list[tuple[list[Word], float]]) -> list[tuple[list[Word], float]]:
        """Each group's words of this width, with a share that draws every word about equally often."""
        width_share = sum(1 / w for w in self._recipe.widths if w == width) / sum(1 / w for w in self._recipe.widths)
        pools = []
        for words, share in groups:
            if share and (pool := [word for word in words if suits(word, width)]):
                pools.append((pool, share * min(len(pool) / len(words) / width_share, MAX_REPEAT)))
        return pools

    def draw(self, step: int, rng: Random) -> Batch:
        width = self._widths[step % len(self._widths)]
        count = max(self._recipe.batch * BATCH_WIDTH // width, 2)
        batch: Batch = {"width": width}
        words: list[Word] = []
        if self._pools[width]:
            pools, shares = zip(*self._pools[width], strict=True)
            real = min(math.ceil(count * sum(shares)), count) if self._typesetter else count
            words += [rng.choice(pool) for pool in rng.choices(pools, shares, k=real)]
            batch["real"] = torch.from_numpy(np.stack([word.pixels for word in words]))
        if self._typesetter and self._backgrounds and len(words) < count:
            batch["printed"] = printed = round(PRINTED * (count - len(words)))
            rendered = [render_word(rng, self._typesetter, width, at < printed) for at in range(count - len(words))]
            textures = [self._backgrounds.patch(rng, width, CROP_HEIGHT) for _ in range(min(TEXTURES, len(rendered)))]
            batch["inks"] = torch.from_numpy(np.stack([word.pixels for word in rendered]))
            batch["textures"] = torch.from_numpy(np.stack(textures))
            words += rendered
        order = rng.sample(range(count), count)  # a member that sees part of a batch must see a fair part
        letters = np.zeros((count, max(len(word.text) for word in words) + 1), np.int64)
        for row, index in zip(letters, order, strict=True):
            row[: len(words[index].text)] = self._alphabet.encode(words[index].text)
        return batch | {
            "traits": torch.tensor([(word.aspect, word.pose_odds, word.sharpness) for word in words]),
            "order": torch.tensor(order),
            "letters": torch.from_numpy(letters),
            "lengths": [len(words[index].text) for index in order],
        }


def textures_for(batch: Batch) -> Tensor:
    """One for each of the batch's inks."""
    chosen = torch.arange(len(batch["inks"]), device=batch["inks"].device) % len(batch["textures"])
    return batch["textures"][chosen].permute(0, 3, 1, 2) / 255


def paint(ink: Tensor, textures: Tensor, printed: int) -> Tensor:
    """The first `printed` as documents, and the rest as signs."""
    parts = ((print_on_paper, slice(printed)), (letter, slice(printed, None)))
    return torch.cat([painter(ink[part], textures[part]) for painter, part in parts if len(ink[part])])


def finish(batch: Batch) -> Tensor:
    """The crops that the recognizers see, in the order of the batch's letters."""
    size, strength = (CROP_HEIGHT, batch["width"]), POSE_STRENGTH[batch["width"]]
    aspects, pose_odds, sharpness = batch["traits"].T[..., None, None, None]
    posed = (torch.rand_like(pose_odds) < pose_odds) * strength
    real, parts = len(batch.get("real", ())), []
    if real:
        where = frame(random_pose(aspects[:real], posed[:real]), size, 0, 0.1)
        parts.append(sample(batch["real"].permute(0, 3, 1, 2) / 255, where, "border"))
    if "inks" in batch:
        inks = batch["inks"][:, None] / 255
        where = frame(random_pose(aspects[real:], posed[real:]), size, 0.11, 0.22)
        ink = sample(inks, where, "zeros").maximum(neighbours(inks, where, aspects[real:]))
        parts.append(paint(ink, textures_for(batch), batch["printed"]))
    crops = photograph(torch.cat(parts)[batch["order"]], (sharpness * (1 - 0.7 * posed))[batch["order"]])
    return crops.nan_to_num().contiguous(memory_format=torch.channels_last)
