"""Finds a name in results, whatever its accents, case, spaces and punctuation."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from rapidfuzz import process
from rapidfuzz.distance import Indel

from signspot_client import Line, Page


def tokens(text: str) -> list[str]:
    """Runs of letters and digits, in lower case and without accents. report.js does the same to a query."""
    letters = unicodedata.normalize("NFD", text.lower().replace("đ", "d").replace("ð", "d"))
    return re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters))


def matching_lines(page: Page, query: str) -> list[Line]:
    """The lines that hold the query. It starts where a word does, and may run on into the next line."""
    wanted, text = "".join(tokens(query)), _Letters(page)
    starts = [start for start in text.word_starts if wanted and text.letters.startswith(wanted, start)]
    return text.lines_at(at for start in starts for at in range(start, start + len(wanted)))


def nearest_lines(page: Page, query: str) -> tuple[float, list[Line]]:
    """How like the query the closest stretch of the page is, from 0 to 1, and its lines."""
    wanted, text = "".join(tokens(query)), _Letters(page)
    stretches = [text.letters[start : start + len(wanted)] for start in text.word_starts]
    if not wanted or not (best := process.extractOne(wanted, stretches, scorer=Indel.normalized_similarity)):
        return 0, []
    stretch, likeness, index = best
    return likeness, text.lines_at(range(text.word_starts[index], text.word_starts[index] + len(stretch)))


class _Letters:
    """A page's tokens, run together."""

    def __init__(self, page: Page) -> None:
        found = [(token, number) for number, line in enumerate(page.lines) for token in tokens(line.text)]
        self.letters = "".join(token for token, _ in found)
        self.word_starts = [0, *accumulate(len(token) for token, _ in found)][:-1]
        self._lines, self._line_numbers = page.lines, [number for _, number in found]

    def lines_at(self, positions: Iterable[int]) -> list[Line]:
        numbers = {self._line_numbers[bisect_right(self.word_starts, position) - 1] for position in positions}
        return [self._lines[number] for number in sorted(numbers)]
