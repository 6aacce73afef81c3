"""Reduces text to what a search compares."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_MARKS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"\d+|[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*")
_EARLY_TONE = re.compile("([ou])([\u0300\u0301\u0303\u0309\u0323])([aey])")  # hòa and hoà are one word


class Folded(NamedTuple):
    """A word in lower case."""

    bare: str
    accented: str


def tokens(text: str) -> list[str]:
    """Runs of letters and digits, in lower case and without accents. report.js does the same to a query."""
    return re.findall(r"[^\W_]+", _bare(_decomposed(text)))


def folded_words(text: str) -> list[Folded]:
    """Like `tokens`, but a number is a word of its own, as in ĐT0901234567."""
    return [word for part in text.split() for word in _folded(part)]


@lru_cache(maxsize=2**16)
def _folded(part: str) -> tuple[Folded, ...]:
    return tuple(Folded(_bare(word), _EARLY_TONE.sub(r"\1\3\2", word)) for word in _WORD.findall(_decomposed(part)))


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text.lower().replace("ð", "đ"))


def _bare(decomposed: str) -> str:
    return _MARKS.sub("", decomposed.replace("đ", "d"))
