"""Adds results to an index in SQLite."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from signspot.index import database
from signspot.index.globe import Point, cell_of, point_of
from signspot.index.growing import Index
from signspot.index.identity import Origin
from signspot.index.page_text import PageText
from signspot.index.query import may_be_meant
from signspot.index.records import with_origin
from signspot.index.resuming import Plan
from signspot_client import Page, Result
from signspot_client.saved import Fields, Saved, json_line

BATCH_BYTES = 8 * 2**20  # of results in one transaction, unless they are flushed sooner


class _Row(NamedTuple):
    head: str
    body: str | None = None
    text: PageText | None = None
    point: Point | None = None


class DatabaseIndex(Index):
    """While it is written to, a write-ahead log lets others search it. At rest it is one file, fit for any medium."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._waiting: list[_Row] = []
        self._waiting_bytes, self._logging = 0, False
        with database.naming_errors(path):
            self._database = database.connect(path, "rwc")
            self._database.execute("PRAGMA foreign_keys = ON")
            if database.is_blank(self._database, path):
                self._create()

    def put(self, result: Result, origin: Origin | None = None) -> None:
        fields = with_origin(result.to_dict(), origin)
        if isinstance(result, Page):
            body = _json({key: fields.pop(key) for key in database.BODY})
            row = _Row(_json(fields), body, PageText.of(result), point_of(result.location) if result.location else None)
        else:
            row = _Row(_json(fields))
        self._waiting.append(row)
        self._waiting_bytes += len(row.head) + len(row.body or "")
        if self._waiting_bytes > BATCH_BYTES:
            self._flush()

    def _close(self) -> None:
        # Fails while another program has it open. The log then goes when that one closes.
        with closing(self._database), suppress(sqlite3.OperationalError):
            self._database.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")

    def _create(self) -> None:
        marks = f"PRAGMA application_id = {database.APPLICATION_ID}; PRAGMA user_version = {database.VERSION};"
        schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
        self._database.executescript(f"BEGIN; {marks} {schema} COMMIT")

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with database.naming_errors(self._path):
            if not self._logging:
                self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
                self._logging = True
            with self._database:
                self._database.execute("BEGIN IMMEDIATE")
                yield

    def _flush(self) -> None:
        rows, self._waiting, self._waiting_bytes = self._waiting, [], 0
        if not rows:
            return
        with self._transaction():
            numbers = [self._insert(row) for row in rows]
            terms = (each for number, row in zip(numbers, rows, strict=True) for each in _terms(number, row))
            self._database.executemany("INSERT INTO terms (rowid, sign) VALUES (?, ?)", terms)
            words = filter(may_be_meant, {word for row in rows if row.text for word in row.text.words})
            self._database.executemany("INSERT OR IGNORE INTO vocabulary VALUES (?)", zip(sorted(words)))

    def _insert(self, row: _Row) -> int:
        execute, text = (
            self._database.execute,
            (row.text.letters, _json(row.text.to_dict())) if row.text else (None,) * 2,
        )
        number = execute("INSERT INTO results (head, letters, text) VALUES (?, ?, ?)", (row.head, *text)).lastrowid
        if row.body:
            execute("INSERT INTO bodies VALUES (?, ?)", (number, row.body))
        if row.point:
            execute("INSERT INTO points VALUES (?, ?, ?, ?)", (number, *row.point))
        assert number
        return number

    def _records(self) -> Iterator[Saved]:
        return (saved for _, saved in self._numbered())

    def _numbered(self) -> Iterator[tuple[int, Saved]]:
        with database.naming_errors(self._path):
            for number, head in self._database.execute("SELECT id, head FROM results ORDER BY id"):
                yield number, database.record_of(self._path, number, head)

    def _follow(self, plan: Plan) -> None:
        if not (plan.dropped or plan.updated):
            return
        with self._transaction():
            # SQLite lets a query's current row be changed, though the query may then give it again.
            latest = 0
            for number, saved in self._numbered():
                fields, latest = saved.fields if number == latest else self._planned(saved, plan), number
                if fields is None:
                    self._database.execute("DELETE FROM results WHERE id = ?", (number,))
                elif fields != saved.fields:
                    self._database.execute("UPDATE results SET head = ? WHERE id = ?", (_json(fields), number))


def _terms(number: int, row: _Row) -> Iterator[tuple[int, str]]:
    if not (row.text and row.text.words):
        return
    last, signs = 2**database.SIGN_BITS - 1, row.text.sign_terms
    signs = [*signs[:last], "".join(signs[last:])] if len(signs) > last else [*signs]
    signs[0] += " ".join(row.text.run_terms())
    cells = [database.cell_term(side, cell_of(row.point, side)) for side in database.CELL_SIDES] if row.point else []
    for position, terms in enumerate(signs):
        yield (number << database.SIGN_BITS) + position, " ".join([terms, *cells])


def _json(fields: Fields) -> str:
    return json_line(fields).rstrip()
