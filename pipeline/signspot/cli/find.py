"""`signspot find`."""

from __future__ import annotations

import argparse
import heapq
import re
import sys
from itertools import islice
from pathlib import Path

from signspot.cli.file_errors import with_plain_file_errors
from signspot.index.globe import Circle, point_of
from signspot.index.query import Query
from signspot.index.search import SUGGESTIONS, Match, Search, by_rank
from signspot.index.stored import matches_of
from signspot.outputs.writer import printable, title_of
from signspot_client import Location
from signspot_client.saved import json_line

SCREENFUL = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query", metavar="WORDS", help="words in any order, or a telephone number; accents are optional"
    )
    parser.add_argument("indexes", type=Path, nargs="+", metavar="INDEX", help="a database or JSON Lines from `read`")
    parser.add_argument(
        "--near", type=circle, metavar="LAT,LON,METRES", help="only what was taken there, nearest first"
    )
    parser.add_argument(
        "--limit", type=count, metavar="N", help=f"the best N; default: {SCREENFUL} on a terminal, else 0, which is all"
    )
    parser.add_argument("--json", action="store_true", help="write a JSON object for each match, one to a line")
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # or a southern latitude would be taken for a flag


@with_plain_file_errors
def run(args: argparse.Namespace) -> int:
    """Like grep, exits with 1 if there is no match."""
    screenful = args.limit is None and sys.stdout.isatty()
    limit, query = SCREENFUL if screenful else args.limit or None, Query(args.query)
    searches = [Search(query, index, args.near) for index in args.indexes]
    matches = heapq.merge(*(matches_of(search, limit and limit + 1) for search in searches), key=by_rank)
    found = False
    for match in islice(matches, limit):
        sys.stdout.buffer.write((_json(match, args.near) if args.json else f"{_row(match, args.near)}\n").encode())
        found = True
    sys.stdout.buffer.flush()
    if screenful and next(matches, None):
        print(f"signspot: these are the best {limit}; --limit 0 shows all", file=sys.stderr)
    if not found:
        closest = sorted((match for search in searches for match in search.closest), key=by_rank)[:SUGGESTIONS]
        rows = [_row(match, args.near) for match in closest]
        print(f"signspot: no match{'; the closest are:' if rows else ''}", *rows, sep="\n", file=sys.stderr)
    return 0 if found else 1


def circle(text: str) -> Circle:
    try:
        latitude, longitude, metres = map(float, text.split(","))
        if Location(latitude, longitude).is_on_earth and metres >= 0:
            return Circle(point_of(Location(latitude, longitude)), metres)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("give a latitude, a longitude and a distance, such as 10.7725,106.698,500")


def count(text: str) -> int:
    if not 0 <= int(text) < sys.maxsize:
        raise ValueError
    return int(text)


def _metres(match: Match, near: Circle | None) -> int | None:
    return round(near.metres_to(point_of(match.page.location))) if near and match.page.location else None


def _row(match: Match, near: Circle | None) -> str:
    cells = [title_of(match.page), " / ".join(text for text, _ in match.lines)]
    return "\t".join(map(printable, [*cells, f"{_metres(match, near)} m"] if near else cells))


def _json(match: Match, near: Circle | None) -> str:
    fields = {key: value for key, value in match.page.to_dict().items() if key not in ("words", "lines", "blocks")}
    lines = [{"text": text, "box": box} for text, box in match.lines]
    fields |= {"match": match.kind, "name": match.name, "lines": lines}
    return json_line(fields | {"metres": _metres(match, near)} if near else fields)
