"""Results as JSON Lines: one line for each, and the checked way back."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from signspot_client.errors import BadOptionError, located
from signspot_client.results import Failure, Page, Result, result_from_dict

Fields = dict[str, Any]

RECORD_START = '{"source"'


class Saved(NamedTuple):
    result: Result
    fields: Fields  # all that the line holds, which may be more than the result
    place: str  # the file and line, for `located`


def json_line(fields: Fields) -> str:
    # A file name that is not UTF-8 has surrogates, which survive only as JSON's escapes.
    return json.dumps(fields, ensure_ascii=False).encode(errors="backslashreplace").decode() + "\n"


def read_saved(path: Path, complete: Callable[[Fields], Fields] | None = None) -> Iterator[Saved]:
    """Each result in turn. A line that is not one raises `BadOptionError`.

    `complete` is for other programs' files: it fills in the keys that they may leave out. Without it the file is
    signspot's own, whose last line is passed over if a run was killed while writing it.
    """
    with open_saved(path) as file:
        yield from parse_saved(file, path, complete)


def open_saved(path: Path) -> TextIO:
    try:
        # Bad bytes are let through, since a cut line may end inside a letter.
        return path.open(encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        raise BadOptionError(f"{path}: {error.strerror}") from error


def parse_saved(
    lines: Iterable[str], path: Path, complete: Callable[[Fields], Fields] | None = None
) -> Iterator[Saved]:
    """`read_saved` for a file that is open already."""
    for number, line in enumerate(lines, start=1):
        if not line.strip() or (not complete and _is_cut(line)):
            continue
        place = f"{path}, line {number}"
        with located(f"{place}: not a result of `signspot read --format jsonl`"):
            try:
                line.encode()
            except UnicodeEncodeError:
                raise ValueError("it is not UTF-8 text") from None
            fields = json.loads(line)
            result = checked_result(complete(fields) if complete else fields)
        yield Saved(result, fields, place)


def checked_result(fields: Fields) -> Result:
    """Call it inside `located`."""
    _check(result := result_from_dict(fields))
    return result


def _is_cut(line: str) -> bool:
    if line.endswith("\n") or not RECORD_START.startswith(line[: len(RECORD_START)]):
        return False
    try:
        json.JSONDecoder().raw_decode(line)
    except (ValueError, RecursionError):
        return True
    return False


def _check(result: Result) -> None:
    """What the writers and the search rely on."""
    _expect(str, "source", [result.source])
    if isinstance(result, Failure):
        _expect(str, "error", [result.error])
        return
    _expect(int, "page, width and height", counts := [result.page, result.width, result.height])
    if min(counts) < 1:
        raise ValueError(f"page, width and height start at 1, and are {counts}")
    _check_capture(result)
    words, lines, blocks = result.words, result.lines, result.blocks
    _expect(str, "text", [word.text for word in words] + [line.text for line in lines])
    _expect_numbers("confidence", [word.confidence for word in words] + [line.confidence for line in lines])
    polygons = [part.polygon for parts in (words, lines, blocks) for part in parts]
    if not all(polygons):
        raise ValueError("a polygon has no points")
    _expect_numbers("a polygon", chain.from_iterable(chain.from_iterable(polygons)))
    for positions, parts in ([line.words for line in lines], words), ([block.lines for block in blocks], lines):
        _expect(int, "a position", used := list(chain.from_iterable(positions)))
        if used and not 0 <= min(used) <= max(used) < len(parts):
            raise ValueError("it refers to a word or a line that it lacks")


def _check_capture(page: Page) -> None:
    if page.location:
        _expect_numbers("location", [page.location.latitude, page.location.longitude])
        if not page.location.is_on_earth:
            raise ValueError("a latitude is from -90 to 90, and a longitude from -180 to 180")
    if page.taken is not None:
        _expect(str, "taken", [page.taken])
    if page.seconds is not None:
        _expect_numbers("seconds", [page.seconds])


def _expect(kind: type, name: str, values: list[Any]) -> None:
    for value in values:
        if type(value) is not kind:
            raise ValueError(f"{name} cannot be {json.dumps(value)[:40]}")


def _expect_numbers(name: str, values: Iterable[Any]) -> None:
    try:
        finite = math.isfinite(sum(values))
    except TypeError:
        finite = False
    if not finite:
        raise ValueError(f"{name} must be given in finite numbers")
