"""Reads an index of either kind."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from signspot.index.database import is_database, records_in, snapshot
from signspot.index.lookup import Lookup
from signspot.index.search import Match, Search
from signspot_client.saved import Fields, Saved, open_saved, parse_saved, read_saved


def read_records(path: Path, complete: Callable[[Fields], Fields] | None = None) -> Iterator[Saved]:
    """Like `read_saved`."""
    if is_database(path):
        with snapshot(path) as database:
            yield from records_in(database, path)
    else:
        yield from read_saved(path, complete)


@contextmanager
def rereadable(path: Path) -> Iterator[Callable[[], Iterator[Saved]]]:
    """Gives a function that reads the records from the start, even those of a pipe. A run may add to them meanwhile."""
    import shutil  # these are slow to import, and a search needs neither
    import tempfile

    if is_database(path):
        with snapshot(path) as database:
            yield lambda: records_in(database, path)
        return
    with open_saved(path) as file, tempfile.TemporaryFile("w+", encoding="utf-8", errors=file.errors) as copy:
        if not file.seekable():
            shutil.copyfileobj(file, copy)
        lines = file if file.seekable() else copy

        def records() -> Iterator[Saved]:
            lines.seek(0)
            return parse_saved(lines, path)

        yield records


def matches_of(search: Search, limit: int | None = None) -> Iterator[Match]:
    """Best first. Those past `limit` may be left out."""
    if is_database(search.index):
        with snapshot(search.index) as database:
            yield from Lookup(search, database).matches()
    else:
        yield from search.scan(read_saved(search.index), limit)
