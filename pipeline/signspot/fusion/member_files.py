"""Reads one member: a result file, or a folder of them. A file's content decides its format."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from signspot.labels.entries import Entry, words_of
from signspot.labels.icdar import has_confidences, icdar_words
from signspot.labels.paddle import json_entry, label_entry
from signspot.labels.text_files import read_text
from signspot_client import BadOptionError, Failure
from signspot_client.results import result_from_dict

Parsed = TypeVar("Parsed")

SUFFIXES = (".txt", ".json", ".jsonl")
AFFIXES = re.compile(r"^(res|gt)_|_res$")  # around the image's name, in the name of its result file


def read_member(path: Path) -> list[Entry]:
    if not path.is_dir():
        return _entries(path, path.parent)
    files = [file for file in sorted(path.rglob("[!.]*")) if file.suffix.lower() in SUFFIXES and file.is_file()]
    if not files:
        raise BadOptionError(f"{path} holds no result files ({', '.join(SUFFIXES)})")
    return [entry for file in files for entry in _entries(file, path)]


def _entries(path: Path, root: Path) -> list[Entry]:
    text = read_text(path)
    rows = {number: row for number, row in enumerate(text.split("\n"), start=1) if row.strip()}
    first, image = next(iter(rows.values()), ""), str(path.parent.relative_to(root) / AFFIXES.sub("", path.stem))

    def each_row(parse: Callable[[str], Parsed]) -> Iterator[Parsed]:
        for number, row in rows.items():
            with _naming(f"{path}, line {number}"):
                yield parse(row)

    if re.match(r'\s*\{.*"source"\s*:.*\}\s*$', first) or path.suffix.lower() == ".jsonl":
        return [entry for entry in each_row(_own_entry) if entry]
    if re.match(r"[^\t]+\t\[", first):
        return list(each_row(label_entry))
    if first.lstrip().startswith(("{", "[", "null")):
        with _naming(str(path)):
            return [json_entry(json.loads(text), image)]
    with_confidence = has_confidences(list(rows.values()))
    return [Entry(image, tuple(w for words in each_row(lambda row: icdar_words(row, with_confidence)) for w in words))]


def _own_entry(row: str) -> Entry | None:
    """None where signspot could not read the image. Another program may write these too, and leave out the lines."""
    page = result_from_dict({"page": 1, "lines": []} | json.loads(row))
    if isinstance(page, Failure):
        return None
    words = tuple(part for word in page.words for part in words_of(word.polygon, word.text, word.confidence))
    return Entry(str(page.source), words, int(page.page), (int(page.width), int(page.height)))


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise BadOptionError(f"{place}: the key {error} is missing") from error
    except (ValueError, TypeError, IndexError, AttributeError, RecursionError) as error:
        raise BadOptionError(f"{place}: {error}") from error
