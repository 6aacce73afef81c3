"""Reads JSON Lines results back, to search or convert them, or to go on with a run that was cut short."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from signspot_client import BadOptionError, Failure, Result
from signspot_client.results import result_from_dict

RECORD_START = b'{"source"'


def saved_results(path: Path) -> Iterator[Result]:
    return (result for result, _ in _records(path))


def prepare_to_resume(path: Path, sources: Sequence[str]) -> list[str]:
    """Returns the sources that are still to be read, and takes what it has of them out of the file.

    The last one in the file may lack pages, and one that failed may now succeed, so those are read again.
    """
    seen, unfinished, last = set(), set(), None
    for result in saved_results(path):
        seen.add(last := Path(result.source).absolute())
        if isinstance(result, Failure):
            unfinished.add(last)
    finished = seen - unfinished - {last}
    remaining = [source for source in sources if Path(source).absolute() not in finished]
    again = {Path(source).absolute() for source in remaining}
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        kept = Path(folder, path.name)
        with kept.open("wb") as file:
            for result, line in _records(path):
                if Path(result.source).absolute() not in again:
                    file.write(line.rstrip() + b"\n")
        shutil.copymode(path, kept)
        kept.replace(path)
    return remaining


def _records(path: Path) -> Iterator[tuple[Result, bytes]]:
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if not line.strip():
                continue
            try:
                yield result_from_dict(json.loads(line)), line
            except (ValueError, KeyError, TypeError, RecursionError) as error:
                if not line.endswith(b"\n") and RECORD_START.startswith(line[: len(RECORD_START)]):
                    return  # the run was killed while it wrote this
                raise BadOptionError(
                    f"{path}, line {number}: not a result of `signspot read --format jsonl`"
                ) from error
