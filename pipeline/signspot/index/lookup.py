"""Searches a database: FTS5 gives each tier's candidates in order, and each is then checked as a scan would."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Iterator
from itertools import islice

from signspot.index import database
from signspot.index.conditions import AllOf, AnyOf, Condition, Phrase, Prefix
from signspot.index.globe import Circle, cell_of
from signspot.index.page_text import PageText
from signspot.index.query import Tier
from signspot.index.search import Match, Search
from signspot_client.errors import located
from signspot_client.saved import Saved

IN_ORDER = f"SELECT rowid >> {database.SIGN_BITS} FROM terms WHERE terms MATCH :terms ORDER BY rowid"
# The arithmetic of `Circle.squared_chord_to`, step for step.
NEAREST_FIRST = f"""
    SELECT id, (x - :x) * (x - :x) + (y - :y) * (y - :y) + (z - :z) * (z - :z) AS squared
    FROM terms CROSS JOIN points ON id = terms.rowid >> {database.SIGN_BITS}
    WHERE terms MATCH :terms AND squared <= :most ORDER BY squared, id
"""
SAMPLES, MOST_IN_CELLS = 100, 0.25
STEM_LETTERS, SUGGESTION_PAGES = 4, 200


class Lookup:
    def __init__(self, search: Search, connection: sqlite3.Connection) -> None:
        self._search, self._database = search, connection
        self._area = self._cells_around(search.near) if search.near else None

    def matches(self) -> Iterator[Match]:
        """Best first. The work for a worse match is done only when it is asked for."""
        found: set[int] = set()
        for rank, tier in enumerate(self._search.query.tiers):
            for number in self._candidates(tier.condition):
                page = None if number in found else self._page(number, tier)
                if page and (match := self._search.match(rank, *page)):
                    found.add(number)
                    yield match
        if not found:
            self._suggest()

    def _suggest(self) -> None:
        """From a few pages with words that start as the query's do. The rarer the word, the likelier the right page."""
        words = sorted({word for word in self._search.query.words if len(word) >= STEM_LETTERS - 1}, key=len)[-4:]
        stems = [Prefix(word[:STEM_LETTERS]) if len(word) > STEM_LETTERS else Phrase(word) for word in words]
        numbers = {n for stem in stems for n in islice(self._candidates(stem), SUGGESTION_PAGES // len(stems))}
        for page in filter(None, map(self._page, sorted(numbers))):
            self._search.suggest(*page)

    def _candidates(self, condition: Condition) -> Iterator[int]:
        """The ids of pages. One may come twice in a row, or have been deleted."""
        near = self._search.near
        if not near:
            return (row[0] for row in self._database.execute(IN_ORDER, {"terms": condition.in_fts(self._known)}))
        condition = AllOf([self._area, condition]) if self._area else condition
        given = dict(zip("xyz", near.centre, strict=True), most=near.chord**2)
        return (
            row[0] for row in self._database.execute(NEAREST_FIRST, given | {"terms": condition.in_fts(self._known)})
        )

    def _cells_around(self, near: Circle) -> Condition | None:
        """None if they hold so much of the index that going through them would cost more than it saves."""
        if not (side := next((side for side in database.CELL_SIDES if side >= near.metres), None)):
            return None
        cells, (last,) = set(near.cells(side)), self._database.execute("SELECT max(id) FROM points").fetchone()
        spread = json.dumps([(last or 0) * step // SAMPLES for step in range(SAMPLES)])
        sample = self._database.execute(
            "SELECT x, y, z FROM points WHERE id IN (SELECT value FROM json_each(?))", [spread]
        )
        if sum(cell_of(point, side) in cells for point in sample) > MOST_IN_CELLS * SAMPLES:
            return None
        return AnyOf(Phrase(database.cell_term(side, cell)) for cell in cells)

    def _page(self, number: int, tier: Tier | None = None) -> tuple[Saved, PageText] | None:
        row = self._database.execute("SELECT letters, head, text FROM results WHERE id = ?", (number,)).fetchone()
        if not row or (tier and not tier.may_match(row[0])):
            return None
        saved = database.record_of(self._search.index, number, row[1])
        with located(saved.place):
            return saved, PageText.from_dict(json.loads(row[2]))

    def _known(self, words: Collection[str]) -> list[str]:
        among = "SELECT word FROM json_each(?) CROSS JOIN vocabulary ON word = value"
        return [word for (word,) in self._database.execute(among, (json.dumps(list(words)),))]
