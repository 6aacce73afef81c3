"""`signspot convert`."""

from __future__ import annotations

import argparse
import os
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice, tee
from pathlib import Path

from signspot.cli.file_errors import with_plain_file_errors
from signspot.cli.output import add_output_arguments, format_from, opened_index, write_results
from signspot.index.identity import Places
from signspot.index.records import seen_from_here
from signspot.index.stored import rereadable
from signspot_client import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="INDEX", help="a database or JSON Lines from `signspot read`")
    add_output_arguments(parser)


@with_plain_file_errors
def run(args: argparse.Namespace) -> int:
    """Goes through the index twice, so as not to hold it: the outputs are named by all its sources."""
    format_from(args)
    places = Places(args.results)
    with rereadable(args.results) as read:
        count, sources = _surveyed(seen_from_here(saved, places) for saved in read())
        records = islice(read(), count)  # no more than were counted, since a run may still be adding to the file
        with opened_index(args) as index:
            if not index:
                return write_results(args, (seen_from_here(saved, places) for saved in records), sources)
            first, second = tee(records)
            results = (seen_from_here(saved, places) for saved in first)
            origins = (index.origin_from(saved, places) for saved in second)  # so that the new index can be resumed
            return write_results(args, results, sources, save=lambda result: index.put(result, next(origins)))


def _surveyed(results: Iterable[Result]) -> tuple[int, list[str]]:
    """How many there are, and sources that stand for them all: only their folders matter, and whether there is one."""
    count, by_folder = 0, defaultdict[str, set[str]](set)
    for result in results:
        count += 1
        if len(sources := by_folder[os.path.dirname(result.source)]) < 2:  # noqa: PTH120  (a Path is slow to make)
            sources.add(result.source)
    return count, [source for sources in by_folder.values() for source in sources]
