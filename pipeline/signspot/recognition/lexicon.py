"""How common a Vietnamese syllable or an English word is, and which syllables go together."""

from __future__ import annotations

import re
import string
import struct
import unicodedata
from collections.abc import Iterable, Sequence, Sized
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from signspot.networks.weights import SHIPPED
from signspot.recognition.alphabet import TONES, UNKNOWN

PATH = SHIPPED / "lexicon.npz"
COMMON = 3.0  # once in a million words
PUNCTUATION = string.punctuation + "–—‘’“”«»…•"
CACHED_TEXTS = 20_000
STEPS = 20  # values are stored as bytes, in twentieths

# Vietnamese writes both "hoà" and "hòa", "thuỷ" and "thủy".
_TONE_ON_GLIDE = {
    unicodedata.normalize("NFC", glide + tone + vowel): unicodedata.normalize("NFC", glide + vowel + tone)
    for glide, vowel in ("oa", "oe", "uy")
    for tone in TONES
}
_ALIKE_WHEN_TURNED = set("1li|-_o0")
_DIGIT = re.compile(r"\d")


@lru_cache(CACHED_TEXTS)
def key_of(text: str) -> str:
    """The form under which a word is listed."""
    key = text.lower().strip(PUNCTUATION)
    return key[:-2] + _TONE_ON_GLIDE.get(key[-2:], key[-2:])


def lengths_of(items: Sequence[Sized] | np.ndarray) -> np.ndarray:
    return np.fromiter(map(len, items), int, len(items))


def known_shares(texts: Iterable[str]) -> np.ndarray:
    """The share of each text's letters that are in the alphabet; 0 for no text."""
    return np.array([1 - text.count(UNKNOWN) / len(text) if text else 0 for text in texts], float)


def has_digit(text: str) -> bool:
    return _DIGIT.search(text) is not None


class Traits(NamedTuple):
    """What is known of some texts, as an array for each trait."""

    entry: np.ndarray  # its place in the lexicon, or -1
    zipf: np.ndarray  # the base-10 logarithm of uses in a billion words; 0 if it is not listed
    letters: np.ndarray  # and digits
    telling: np.ndarray  # distinct letters that look different when turned
    has_digit: np.ndarray
    is_number: np.ndarray

    @property
    def plausible(self) -> np.ndarray:
        return (self.is_number > 0) | (self.zipf > COMMON)


class Lexicon:
    def __init__(self, path: Path = PATH) -> None:
        with np.load(path) as stored:
            words = stored["words"].tobytes().decode().split("\n")
            self._zipf = stored["zipf"] / STEPS
            self._pairs = stored["pair_steps"].cumsum(dtype=np.int64)
            self._affinity = stored["affinity"] / STEPS
        self._index = dict(zip(words, range(len(words)), strict=True))
        self._packed = lru_cache(CACHED_TEXTS)(self._pack)

    def zipf(self, key: str) -> float:
        return float(self._zipf[self._index[key]]) if key in self._index else 0.0

    def traits(self, texts: Iterable[str]) -> Traits:
        return Traits(*np.frombuffer(b"".join(map(self._packed, texts))).reshape(-1, len(Traits._fields)).T)

    def affinity(self, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """For each pair of entries, the base-10 logarithm of how much more often than chance it occurs, or else 0."""
        wanted = firsts.astype(np.int64) * len(self._index) + seconds.astype(np.int64)
        at = self._pairs.searchsorted(wanted).clip(max=len(self._pairs) - 1)
        return self._affinity[at] * ((self._pairs[at] == wanted) & (seconds >= 0))

    def _pack(self, text: str) -> bytes:
        key = key_of(text)
        digit, letters, telling = has_digit(key), sum(map(str.isalnum, key)), len(set(key) - _ALIKE_WHEN_TURNED)
        number = digit and not any(map(str.isalpha, key))
        return struct.pack("6d", self._index.get(key, -1), self.zipf(key), letters, telling, digit, number)


@cache
def shipped_lexicon() -> Lexicon:
    return Lexicon()
