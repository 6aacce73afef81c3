"""`signspot find`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from signspot.cli.output import with_plain_file_errors
from signspot.outputs.saved import saved_results
from signspot.outputs.writer import printable, title_of
from signspot.search import matching_lines
from signspot_client import Page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="NAME", help="words to look for, with or without accents")
    parser.add_argument("results", type=Path, nargs="+", metavar="RESULTS", help="JSON Lines from `signspot read`")


@with_plain_file_errors
def run(args: argparse.Namespace) -> int:
    """Like grep, exits with 1 if there is no match."""
    status = 1
    for page in (result for path in args.results for result in saved_results(path) if isinstance(result, Page)):
        if lines := matching_lines(page, args.query):
            text = " / ".join(line.text for line in lines)
            sys.stdout.buffer.write(f"{printable(title_of(page))}\t{printable(text)}\n".encode())
            sys.stdout.buffer.flush()
            status = 0
    return status
