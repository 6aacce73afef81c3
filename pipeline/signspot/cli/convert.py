"""`signspot convert`."""

from __future__ import annotations

import argparse
from pathlib import Path

from signspot.cli.output import add_output_arguments, with_plain_file_errors, write_results
from signspot.index.saved import saved_results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="RESULTS", help="a JSON Lines file from `signspot read`")
    add_output_arguments(parser)


@with_plain_file_errors
def run(args: argparse.Namespace) -> int:
    results = list(saved_results(args.results))
    return write_results(args, results, list({result.source for result in results}))
