"""`signspot convert`."""

from __future__ import annotations

import argparse
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

from signspot.cli.output import add_output_arguments, format_from, with_plain_file_errors, write_results
from signspot.index.records import seen_from_here
from signspot_client import Result
from signspot_client.saved import open_saved, parse_saved


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="RESULTS", help="a JSON Lines file from `signspot read`")
    add_output_arguments(parser)


@with_plain_file_errors
def run(args: argparse.Namespace) -> int:
    """Goes through the file twice, so as to hold only its sources: the outputs are named by them all."""
    format_from(args)
    with _rewindable(args.results) as file:

        def results() -> Iterator[Result]:
            file.seek(0)
            return seen_from_here(parse_saved(file, args.results), args.results)

        sources = Counter(result.source for result in results())
        # No more than were counted, since a run may still be adding to the file.
        return write_results(args, islice(results(), sources.total()), list(sources))


@contextmanager
def _rewindable(path: Path) -> Iterator[TextIO]:
    with open_saved(path) as file:
        if file.seekable():
            yield file
            return
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors=file.errors) as copy:
            shutil.copyfileobj(file, copy)
            yield copy
