"""Breaks near ties between readings: by how common each is, the user's own words, and the neighbours on the line."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from signspot.recognition.cascade import Reading
from signspot.recognition.lexicon import Lexicon, has_digit, is_number, key_of

CLEAR = 0.85  # a reading that holds this share of the recognizers' belief stands, whatever it spells
NEAR_TIE = 4.0  # log-likelihood; an option further behind the best is never chosen
FREQUENCY_WEIGHT = 1.0
NEIGHBOUR_WEIGHT = 1.2
UNLISTED_ZIPF = 1.5
NUMBER_ZIPF = 5.0  # digits are as plausible as a common word, so that "10" does not turn into "lo"
OWN_WORD_ZIPF = 8.0


class Spelled(NamedTuple):
    text: str
    share: float  # of the belief in all options, with the priors; letter case aside
    likelihood: float  # under the recognizers alone
    zipf: float
    support: float  # from its neighbours


@dataclass
class _Options:
    texts: list[str]
    keys: list[str]
    seen: np.ndarray
    zipf: np.ndarray
    eligible: np.ndarray

    @property
    def scores(self) -> np.ndarray:
        return self.seen + FREQUENCY_WEIGHT * self.zipf


class Speller:
    def __init__(self, lexicon: Lexicon, vocabulary: tuple[str, ...] = ()) -> None:
        self._lexicon, self._own = lexicon, _keys(vocabulary)

    def spell(self, line: list[Reading]) -> list[Spelled]:
        words = [self._options(reading) for reading in line]
        beliefs = [_softmax(word.scores) for word in words]
        support = [np.zeros(len(word.keys)) for word in words]
        for left, right in zip(range(len(words)), range(1, len(words)), strict=False):
            pull = np.exp(NEIGHBOUR_WEIGHT * self._lexicon.affinity(words[left].keys, words[right].keys))
            support[left] += np.log(pull @ beliefs[right])
            support[right] += np.log(beliefs[left] @ pull)
        return [_choose(word, backing) for word, backing in zip(words, support, strict=True)]

    def _options(self, reading: Reading) -> _Options:
        texts = [self._closed_up(text) if " " in text else text for text in reading.texts]
        keys, seen, best = [key_of(text) for text in texts], reading.scores, int(reading.scores.argmax())
        alike = np.array([key == keys[best] for key in keys])
        if _softmax(seen)[alike].sum() >= CLEAR:
            eligible = alike
        elif has_digit(keys[best]):  # a code, price or plate: only the user's list knows better than the picture
            eligible = alike | [key in self._own for key in keys]
        else:
            eligible = seen > seen[best] - NEAR_TIE
        return _Options(texts, keys, seen, np.array([self._zipf(key) for key in keys]), eligible)

    def _closed_up(self, text: str) -> str:
        """A wide gap inside one outline is no space if closing it gives a more common word than a part is."""
        joined = text.replace(" ", "")
        rarest_part = min(self._zipf(key_of(part)) for part in text.split())
        return joined if self._lexicon.zipf(key_of(joined)) > rarest_part else text

    def _zipf(self, key: str) -> float:
        if key in self._own:
            return OWN_WORD_ZIPF
        if is_number(key):
            return NUMBER_ZIPF
        return max(self._lexicon.zipf(key), UNLISTED_ZIPF)


@lru_cache(maxsize=8)
def _keys(vocabulary: tuple[str, ...]) -> frozenset[str]:
    return frozenset(key_of(word) for entry in vocabulary for word in unicodedata.normalize("NFC", entry).split())


def _choose(word: _Options, support: np.ndarray) -> Spelled:
    beliefs = _softmax(word.scores + support)
    best = int((beliefs * word.eligible).argmax())
    alike = np.array([key == word.keys[best] for key in word.keys])
    likelihood = min(float(np.exp(word.seen[alike]).sum()), 1)
    return Spelled(word.texts[best], float(beliefs[alike].sum()), likelihood, word.zipf[best], support[best])


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()
