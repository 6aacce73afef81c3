"""Reads JSON Lines results back, to search or convert them, or to go on with a run that was cut short."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from signspot_client import BadOptionError, Failure, Result
from signspot_client.results import result_from_dict

RECORD_START = b'{"source"'


def saved_results(path: Path) -> Iterator[Result]:
    return (result for result, _ in _records(path))


def prepare_to_resume(path: Path) -> set[str]:
    """Leaves in the file the sources that are surely finished, and returns them.

    The last source may lack pages, and one that failed may now succeed, so those are read again.
    """
    sources, again, last = set(), set(), ""
    for result in saved_results(path):
        sources.add(last := result.source)
        if isinstance(result, Failure):
            again.add(result.source)
    again.add(last)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as kept:
        kept.writelines(line for result, line in _records(path) if result.source not in again)
    shutil.copymode(path, kept.name)
    Path(kept.name).replace(path)
    return sources - again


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
