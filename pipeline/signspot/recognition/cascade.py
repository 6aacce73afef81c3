"""Recognizer fusion: each later recognizer is asked only about words that the earlier ones are unsure of."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from signspot.geometry.contours import aspects, padded
from signspot.networks.interface import MAX_CROPS, RECOGNIZERS, Networks
from signspot.networks.lanes import Lanes
from signspot.recognition.alphabet import Alphabet
from signspot.recognition.decoding import Letters, likely_readings, log_likelihoods

Unbend = Callable[[np.ndarray, np.ndarray, int], np.ndarray]

LONGEST = {64: 2.8, 96: 5.0, 192: 10.0, 384: 20.0}  # the longest word for each crop width, in heights
LETTER_WIDTH = 0.65  # in heights, once a first reading has counted the letters
# Outlines often clip accents, so crops are taller. Unlike margins also make the recognizers' mistakes less alike.
FIRST_MARGIN, LATER_MARGIN = 0.1, 0.04
END_MARGIN = 0.01  # of the length: the longer a word, the more its outline errs at the ends
BATCH_COLUMNS = 3072  # of all its crops together; larger batches fall out of a CPU's cache
WEIGHTS = {"svtr": 0.4, "abinet": 0.6, "spin": 0.2}


class Framing(NamedTuple):
    stretch: float  # multiplies a word's length when its crop's width is chosen
    margin: float  # the share of the margins that is added


OUTLINED = Framing(1.0, 1.0)
ALREADY_CUT = Framing(1.3, 0.3)  # someone else's crop has margins of its own, which make its word seem shorter


@dataclass(eq=False)
class Reading:
    """What one word may say. `contour` lies in `image`, which is the photo unless the word was rearranged."""

    image: np.ndarray
    contour: np.ndarray
    letter_count: int | None = None  # where the picture itself shows it
    options: list[Letters] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    scores: np.ndarray = field(default_factory=lambda: np.zeros(0))  # mean log-likelihood under the recognizers
    log_probs: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return self.texts[self.scores.argmax()]

    @property
    def likelihood(self) -> float:
        """Of the best text; 0 if that is no text at all, or has the wrong number of letters."""
        return math.exp(self.scores.max()) if self.text and self.letter_count in (None, len(self.text)) else 0.0


@dataclass
class Cascade:
    networks: Networks
    unbend: Unbend
    alphabet: Alphabet
    names: tuple[str, ...]
    sure: float
    counts: Counter[str]
    framing: Framing

    def glance(self, readings: list[Reading]) -> list[Reading]:
        """Fills in the first recognizer's opinion, and returns the same readings."""
        self._ask(self.names[0], readings)
        self.counts.update(crops=len(readings))
        return readings

    def settle(self, readings: list[Reading]) -> int:
        """Adds the other recognizers' opinions to the unsure readings. Returns how many were added."""
        asked = 0
        for name in self.names[1:]:
            limit = RECOGNIZERS[name].max_letters
            unsure = [
                r for r in readings if name not in r.log_probs and r.likelihood < self.sure and len(r.text) < limit
            ]
            self._ask(name, unsure)
            asked += len(unsure)
        self.counts.update(second_opinions=asked)
        return asked

    def _ask(self, name: str, readings: list[Reading]) -> None:
        first = name == self.names[0]
        stretch = max(self.framing.stretch, RECOGNIZERS[name].first_stretch if first else 1)
        margins = np.array([FIRST_MARGIN if first else LATER_MARGIN, END_MARGIN]) * self.framing.margin

        def read(job: tuple[int, list[Reading]]) -> None:
            width, batch = job
            contours = padded(np.stack([reading.contour for reading in batch]), *margins.tolist())
            crops = self.unbend(batch[0].image, contours, width)
            log_probs = self.networks.run(name, crops=crops)["log_probs"]
            suggested = likely_readings(log_probs, RECOGNIZERS[name].ctc)
            for reading, opinion, options in zip(batch, log_probs, suggested, strict=True):
                reading.log_probs[name] = opinion
                reading.options = list(dict.fromkeys(reading.options + options))
            self._score(batch)

        lanes = self.networks.lanes
        lanes.map(read, list(_batches(readings, RECOGNIZERS[name].widths, stretch, lanes)))

    def _score(self, readings: list[Reading]) -> None:
        """Scores every option under every recognizer that has seen the word."""
        alike = defaultdict(list)
        for reading in readings:
            reading.scores = np.zeros(len(reading.options))
            reading.texts += [self.alphabet.decode(new).strip() for new in reading.options[len(reading.texts) :]]
            for name, opinion in reading.log_probs.items():
                alike[name, len(opinion)].append(reading)
        for (name, _), group in alike.items():
            opinions = np.stack([reading.log_probs[name] for reading in group])
            scores = log_likelihoods(opinions, [reading.options for reading in group], RECOGNIZERS[name].ctc)
            for reading, score in zip(group, scores, strict=True):
                reading.scores += score * WEIGHTS[name] / sum(WEIGHTS[other] for other in reading.log_probs)


def _batches(
    readings: list[Reading], widths: tuple[int, ...], stretch: float, lanes: Lanes
) -> Iterator[tuple[int, list[Reading]]]:
    """Words of one image and one crop width: the narrowest that is not too tight."""
    if not readings:
        return
    contours = np.stack([reading.contour for reading in readings])
    letters = np.array([len(reading.text) if reading.texts else 0 for reading in readings])
    needed = np.maximum(aspects(contours) * stretch, letters * LETTER_WIDTH)
    buckets = np.searchsorted([LONGEST[width] for width in widths[:-1]], needed)
    groups = defaultdict(list)
    for reading, bucket in zip(readings, buckets.tolist(), strict=True):
        groups[widths[bucket], id(reading.image)].append(reading)
    columns = lanes.share(sum(width * len(group) for (width, _), group in groups.items()), 1, BATCH_COLUMNS)
    for (width, _), group in sorted(groups.items(), key=lambda item: -item[0][0] * len(item[1])):
        size = min(MAX_CROPS, math.ceil(columns / width))
        for start in range(0, len(group), size):
            yield width, group[start : start + size]
