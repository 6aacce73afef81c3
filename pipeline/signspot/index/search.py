"""Finds the pages that match a query, best first. This searches any results; lookup.py does the same in a database."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from signspot.index.globe import Circle, point_of
from signspot.index.identity import Places
from signspot.index.page_text import PageText
from signspot.index.query import Query
from signspot.index.records import seen_from_here
from signspot_client import Page
from signspot_client.results import Box
from signspot_client.saved import Saved

MIN_LIKENESS = 0.7
SUGGESTIONS = 5


class Match(NamedTuple):
    rank: tuple[float, float]  # the less the better: by the kind of match, then by distance
    kind: str
    page: Page  # without its words
    lines: list[tuple[str, Box]]
    name: str  # that of the first line's sign


class Search:
    """One query on one index."""

    def __init__(self, query: Query, index: Path, near: Circle | None = None) -> None:
        self.query, self.index, self.near, self._places = query, index, near, Places(index)
        self.closest: list[Match] = []  # kept only while nothing matches

    def scan(self, records: Iterable[Saved], limit: int | None = None) -> list[Match]:
        """Among equals, the index's order holds."""
        matches = self._matches(records)
        return sorted(matches, key=by_rank) if limit is None else heapq.nsmallest(limit, matches, key=by_rank)

    def match(self, tier: int, saved: Saved, text: PageText) -> Match | None:
        lines = self.query.lines(self.query.tiers[tier], text)
        return self._found(tier, self.query.tiers[tier].kind, saved, text, lines) if lines else None

    def suggest(self, saved: Saved, text: PageText) -> None:
        """Notes the page if some stretch of it is spelt much like the query."""
        from rapidfuzz import process  # slow to import
        from rapidfuzz.distance import Indel

        wanted = self.query.letters
        stretches = [text.letters[start : start + len(wanted)] for start in text.starts[:-1] if wanted]
        if best := process.extractOne(wanted, stretches, scorer=Indel.normalized_similarity, score_cutoff=MIN_LIKENESS):
            stretch, likeness, word = best
            lines = text.lines_under([range(text.starts[word], text.starts[word] + len(stretch))])
            found = self._found(-likeness, "closest", saved, text, sorted(lines))
            self.closest = sorted([*self.closest, found], key=by_rank)[:SUGGESTIONS]

    def _matches(self, records: Iterable[Saved]) -> Iterator[Match]:
        found = False
        for saved in records:
            page = saved.result
            if not (isinstance(page, Page) and self._is_near(page)):
                continue
            text = PageText.of(page)
            if match := next(filter(None, (self.match(n, saved, text) for n in range(len(self.query.tiers)))), None):
                found = True
                yield match
            elif not found:
                self.suggest(saved, text)

    def _is_near(self, page: Page) -> bool:
        return not self.near or (page.location is not None and self.near.holds(point_of(page.location)))

    def _found(self, rank: float, kind: str, saved: Saved, text: PageText, lines: list[int]) -> Match:
        page = seen_from_here(saved, self._places)
        assert isinstance(page, Page)
        distance = self.near.squared_chord_to(point_of(page.location)) if self.near and page.location else 0
        name = next(text.lines[sign.name] for sign in text.signs if lines[0] in sign.lines)
        shown = [(text.lines[line], text.boxes[line]) for line in lines]
        page = replace(page, words=(), lines=(), blocks=()) if page.lines else page
        return Match((rank, distance), kind, page, shown, name)


def by_rank(match: Match) -> tuple[float, float]:
    return match.rank
