"""How common a Vietnamese syllable or an English word is, and which syllables go together."""

from __future__ import annotations

import re
import string
import unicodedata
from functools import cache
from pathlib import Path

import numpy as np

from signspot.networks.weights import SHIPPED
from signspot.recognition.alphabet import TONES

PATH = SHIPPED / "lexicon.npz"
COMMON = 3.0  # once in a million words
STEPS = 20  # values are stored as bytes, in twentieths

# Vietnamese writes both "hoà" and "hòa", "thuỷ" and "thủy".
_TONE_ON_GLIDE = {
    unicodedata.normalize("NFC", glide + tone + vowel): unicodedata.normalize("NFC", glide + vowel + tone)
    for glide, vowel in ("oa", "oe", "uy")
    for tone in TONES
}
_DIGIT = re.compile(r"\d")


def key_of(text: str) -> str:
    """The form under which a word is listed."""
    key = text.lower().strip(string.punctuation)
    return key[:-2] + _TONE_ON_GLIDE.get(key[-2:], key[-2:])


def is_number(key: str) -> bool:
    return has_digit(key) and not any(map(str.isalpha, key))


def has_digit(text: str) -> bool:
    return _DIGIT.search(text) is not None


class Lexicon:
    def __init__(self, path: Path = PATH) -> None:
        with np.load(path) as stored:
            words = stored["words"].tobytes().decode().split("\n")
            self._zipf = stored["zipf"] / STEPS
            self._pairs = stored["pair_steps"].cumsum(dtype=np.int64)
            self._affinity = stored["affinity"] / STEPS
        self._index = dict(zip(words, range(len(words)), strict=True))

    def zipf(self, key: str) -> float:
        """The base-10 logarithm of uses in a billion words; 0 for a word that is not listed."""
        return float(self._zipf[self._index[key]]) if key in self._index else 0.0

    def is_plausible(self, key: str) -> bool:
        return is_number(key) or self.zipf(key) > COMMON

    def affinity(self, firsts: list[str], seconds: list[str]) -> np.ndarray:
        """For each pair, the base-10 logarithm of how much more often than chance it occurs; 0 if it does not."""
        rows, columns = (np.array([self._index.get(key, -1) for key in keys]) for keys in (firsts, seconds))
        wanted = rows[:, None] * len(self._index) + columns
        at = self._pairs.searchsorted(wanted).clip(max=len(self._pairs) - 1)
        return self._affinity[at] * ((self._pairs[at] == wanted) & (columns >= 0))


@cache
def shipped_lexicon() -> Lexicon:
    return Lexicon()
