"""Conditions on a sign's terms. Each tests them itself, and says the same in FTS5's query language.

So a scan and a database cannot disagree. Terms hold only letters, digits and marks, and so need no escaping.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import Protocol

Known = Callable[[Collection[str]], Collection[str]]  # gives those of the words that an index has


class Condition(Protocol):
    def holds(self, terms: str) -> bool:
        """`terms` has a space on both sides of each."""

    def in_fts(self, known: Known) -> str: ...


class Phrase:
    """Terms that follow one another."""

    def __init__(self, *terms: str) -> None:
        self._spaced = f" {' '.join(terms)} "

    def holds(self, terms: str) -> bool:
        return self._spaced in terms

    def in_fts(self, known: Known) -> str:
        return f'"{self._spaced}"'


class Prefix:
    def __init__(self, start: str) -> None:
        self._spaced = f" {start}"

    def holds(self, terms: str) -> bool:
        return self._spaced in terms

    def in_fts(self, known: Known) -> str:
        return f'"{self._spaced}"*'


class WordOr:
    """A word, or one of hundreds that are mostly no words at all."""

    def __init__(self, word: str, others: Iterable[str]) -> None:
        self._word, self._words = word, {word, *others}

    def holds(self, terms: str) -> bool:
        return not self._words.isdisjoint(terms.split())

    def in_fts(self, known: Known) -> str:
        return AnyOf(map(Phrase, sorted({self._word, *known(self._words)}))).in_fts(known)


class AllOf:
    def __init__(self, parts: Iterable[Condition]) -> None:
        self._parts = list(parts)

    def holds(self, terms: str) -> bool:
        return all(part.holds(terms) for part in self._parts)

    def in_fts(self, known: Known) -> str:
        return _joined(" AND ", self._parts, known)


class AnyOf:
    def __init__(self, parts: Iterable[Condition]) -> None:
        self._parts = list(parts)

    def holds(self, terms: str) -> bool:
        return any(part.holds(terms) for part in self._parts)

    def in_fts(self, known: Known) -> str:
        return _joined(" OR ", self._parts, known)


def _joined(operator: str, parts: list[Condition], known: Known) -> str:
    distinct = list(dict.fromkeys(part.in_fts(known) for part in parts))
    return distinct[0] if len(distinct) == 1 else f"({operator.join(distinct)})"
