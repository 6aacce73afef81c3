"""What a search needs of a page, and the terms by which its signs are looked up."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

from signspot.index.folding import folded_words
from signspot.index.signs import Sign, signs_of
from signspot_client import Page
from signspot_client.results import Box

# A term is a bare word, or starts with one of these marks. Changing them needs a new database version.
IN_NAME, ACCENTED, RUNS_ON, CELL = "#", "=", "_", "@"
RUN_LETTERS = 8  # of those after a word, in the term that says how the page runs on from it
LONGEST_WORD = 24  # a longer one gets no such term, and no slips


def run_term(word: str, following: str) -> str:
    """It finds a query whose spaces are not the page's."""
    return f"{RUNS_ON}{word}{RUNS_ON}{following[:RUN_LETTERS]}"


class PageText:
    def __init__(self, lines: Sequence[str], boxes: Sequence[Box], signs: Sequence[Sign]) -> None:
        self.lines, self.boxes, self.signs = lines, boxes, signs
        self.line_words = [folded_words(line) for line in lines]
        self.words = [word.bare for words in self.line_words for word in words]
        self.letters = "".join(self.words)
        self.starts = [0, *accumulate(map(len, self.words))]  # of each word in `letters`, and then their end

    @classmethod
    def of(cls, page: Page) -> PageText:
        return cls([line.text for line in page.lines], [line.box for line in page.lines], signs_of(page))

    def to_dict(self) -> dict[str, Any]:
        return {"lines": self.lines, "boxes": self.boxes, "signs": self.signs}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> PageText:
        return cls(fields["lines"], fields["boxes"], [Sign(*sign) for sign in fields["signs"]])

    @cached_property
    def sign_terms(self) -> list[str]:
        """For each sign, with a space on both sides of every term."""
        return [f" {self.terms_of(sign.lines, sign.name)} " for sign in self.signs]

    def terms_of(self, lines: Iterable[int], name: int) -> str:
        words = [word for line in lines for word in self.line_words[line]]
        terms = [word.bare for word in words] + [ACCENTED + word.accented for word in words]
        return " ".join(terms + [IN_NAME + word.bare for word in self.line_words[name]])

    def run_terms(self) -> list[str]:
        return [
            run_term(word, self.letters[end : end + RUN_LETTERS])
            for word, end in zip(self.words[:-1], self.starts[1:], strict=False)
            if len(word) < LONGEST_WORD
        ]

    def runs_of(self, letters: str, whole: bool = False) -> Iterator[range]:
        """Where `letters` start at a word's start, whatever spaces they span. If `whole`, they end at a word's end."""
        at = self.letters.find(letters)
        while at >= 0:
            if self._is_boundary(at) and (not whole or self._is_boundary(at + len(letters))):
                yield range(at, at + len(letters))
            at = self.letters.find(letters, at + 1)

    def lines_under(self, runs: Iterable[range]) -> set[int]:
        line_of = [line for line, words in enumerate(self.line_words) for _ in words]
        return {line for run in runs for line in line_of[self._word_at(run[0]) : self._word_at(run[-1]) + 1]}

    def _word_at(self, position: int) -> int:
        return bisect_right(self.starts, position) - 1

    def _is_boundary(self, position: int) -> bool:
        return self.starts[self._word_at(position)] == position
