"""`signspot find`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from signspot.cli.output import with_plain_file_errors
from signspot.index.records import seen_from_here
from signspot.index.search import matching_lines, nearest_lines
from signspot.outputs.writer import printable, title_of
from signspot_client import Line, Page
from signspot_client.saved import read_saved

MIN_LIKENESS = 0.7
SUGGESTIONS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="NAME", help="words to look for, with or without accents")
    parser.add_argument("results", type=Path, nargs="+", metavar="RESULTS", help="JSON Lines from `signspot read`")


@with_plain_file_errors
def run(args: argparse.Namespace) -> int:
    """Like grep, exits with 1 if there is no match."""
    found, near = False, []
    results = (result for path in args.results for result in seen_from_here(read_saved(path), path))
    for page in (result for result in results if isinstance(result, Page)):
        if lines := matching_lines(page, args.query):
            sys.stdout.buffer.write(f"{_row(page, lines)}\n".encode())
            sys.stdout.buffer.flush()
            found = True
        elif not found:
            likeness, lines = nearest_lines(page, args.query)
            if likeness >= MIN_LIKENESS:
                near.append((-likeness, _row(page, lines)))
    if not found:
        closest = [row for _, row in sorted(near)[:SUGGESTIONS]]
        print(f"signspot: no match{'; the closest are:' if closest else ''}", *closest, sep="\n", file=sys.stderr)
    return 0 if found else 1


def _row(page: Page, lines: list[Line]) -> str:
    return f"{printable(title_of(page))}\t{printable(' / '.join(line.text for line in lines))}"
