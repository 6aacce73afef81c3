"""The letters that the recognizers can write, and their classes."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable

TONES = "\u0300\u0301\u0303\u0309\u0323"
_ACCENTED = "ăâêôơưđ" + "".join(unicodedata.normalize("NFC", v + tone) for v in "aăâeêioôơuưy" for tone in TONES)
_WESTERN = "äåæçëîïðñöøûüþœ"  # with the next, what Vietnamese lacks of Latin-1's letters
_WESTERN_WITHOUT_CAPITALS = "ßÿªºµ"
_SYMBOLS = "₫€£¥¢°±×÷¹²³½¼¾№©®™§•·–—‘’“”«»…¡¿"
UNKNOWN = "\ufffd"  # written for a glyph that is no letter of the alphabet, or is mirrored or upside down
# New letters go at the end, so that trained networks can be widened.
LETTERS = "".join(map(chr, range(32, 127))) + _ACCENTED + _ACCENTED.upper()
LETTERS += _WESTERN + _WESTERN.upper() + _WESTERN_WITHOUT_CAPITALS + _SYMBOLS + UNKNOWN
WITHOUT_WESTERN_ACCENTS = str.maketrans({letter: unicodedata.normalize("NFD", letter)[0] for letter in _WESTERN})

BLANK = 0  # CTC's blank, and the end of the word for recognizers that read letter by letter


class Alphabet:
    def __init__(self, letters: str = LETTERS) -> None:
        self.letters = letters
        self._classes = {letter: index for index, letter in enumerate(letters, start=1)}

    @property
    def class_count(self) -> int:
        return len(self.letters) + 1

    @property
    def has_unknown(self) -> bool:
        return UNKNOWN in self._classes

    def spell(self, text: str) -> str:
        """What a recognizer should write for this text."""
        return "".join(letter if letter in self._classes else UNKNOWN for letter in text)

    def can_write(self, text: str) -> bool:
        return all(letter in self._classes for letter in text)

    def encode(self, text: str) -> list[int]:
        return [self._classes[letter] for letter in text]

    def decode(self, classes: Iterable[int]) -> str:
        return unicodedata.normalize("NFC", "".join([self.letters[index - 1] for index in classes]))
