"""Opens an index in SQLite, and reads its records back. schema.sql has the tables."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from signspot.index.globe import Cell
from signspot.index.page_text import CELL
from signspot_client import BadOptionError
from signspot_client.errors import located
from signspot_client.saved import Fields, Saved, checked_result

APPLICATION_ID, VERSION = int.from_bytes(b"sign"), 1
SIGN_BITS = 8  # a page's further signs share the last row
CELL_SIDES = (250, 2_000, 16_000)  # metres
PATIENCE = 30  # seconds for which another program's lock is waited for
BODY = ("words", "lines", "blocks")


def is_database(path: Path) -> bool:
    """A file's content decides, whatever its name."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def cell_term(side: int, cell: Cell) -> str:
    return CELL + "_".join(map(str, (side, *cell))).replace("-", "m")


@contextmanager
def naming_errors(path: Path | str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise BadOptionError(f"{path}: {'another program is using it' if busy else error}") from error


def connect(path: Path, mode: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", PATIENCE, isolation_level=None, uri=True)


def is_blank(database: sqlite3.Connection, path: Path) -> bool:
    """Raises unless it is that, or an index of this version."""
    (application,), (version,) = (
        database.execute(f"PRAGMA {n}").fetchone() for n in ("application_id", "user_version")
    )
    if not application and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
        return True
    if application != APPLICATION_ID:
        raise BadOptionError(f"{path} is another program's database, not an index")
    if version != VERSION:
        raise BadOptionError(f"{path} is an index of format {version}, and this signspot knows {VERSION}: upgrade it")
    return False


@contextmanager
def snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """The index as it is now, though a run may be adding to it."""
    # Not "ro": SQLite may have to clear up after a killed run. It opens a write-protected file all the same.
    with naming_errors(path), closing(connect(path, "rw")) as database:
        database.execute("BEGIN")
        if is_blank(database, path):
            raise BadOptionError(f"{path} is an empty database, not an index")
        yield database


def records_in(database: sqlite3.Connection, path: Path) -> Iterator[Saved]:
    rows = database.execute("SELECT id, head, body FROM results LEFT JOIN bodies USING (id) ORDER BY id")
    return (record_of(path, number, head, body or "{}") for number, head, body in rows)


def record_of(path: Path, number: int, head: str, body: str | None = None) -> Saved:
    """Without `body`, a page has no words."""
    place = f"{path}, result {number}"
    with located(place):
        fields: Fields = json.loads(head)
        rest = dict.fromkeys(BODY, ()) if body is None else json.loads(body)
        return Saved(checked_result(fields | rest), fields, place)
