"""Reads one member: a result file, or a folder of them. A file's content decides its format."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from signspot.fusion.entries import Entry, words_of
from signspot.images.capture import Capture
from signspot.labels.icdar import IcdarDialect
from signspot.labels.paddle import parse_dump, parse_label_line
from signspot.labels.regions import Labelled, Region, points_of
from signspot.labels.text_files import parse_lines, read_text
from signspot_client import BadOptionError, Page
from signspot_client.errors import located
from signspot_client.saved import Saved, parse_saved

SUFFIXES = (".txt", ".json", ".jsonl")
AFFIXES = re.compile(r"^(res|gt)_|_res$")  # around the image's name, in the name of its result file


def read_member(path: Path) -> list[Entry]:
    files, root = [path], path.parent
    if path.is_dir():
        files = [file for file in sorted(path.rglob("[!.]*")) if file.suffix.lower() in SUFFIXES and file.is_file()]
        root = path
    if not files:
        raise BadOptionError(f"{path} holds no result files ({', '.join(SUFFIXES)})")
    entries: list[Entry] = []
    icdar_files = {}
    for file in files:
        text = read_text(file)
        first = re.match(r"\s*(.*)", text)[1]  # type: ignore[index]
        if re.match(r'\{.*"source"\s*:.*\}\s*$', first) or file.suffix.lower() == ".jsonl":
            # Another program may write these too, and leave out the lines.
            entries += saved_entries(parse_saved(text.split("\n"), file, lambda own: {"page": 1, "lines": []} | own))
        elif re.match(r"[^\t]+\t *\[", first):
            entries += parse_lines(file, lambda line: _entry(parse_label_line(line)), text)
        elif first.startswith(("{", "[", "null")):
            with located(str(file)):
                entries.append(_entry(parse_dump(text, _image_name(file, root))))
        else:
            icdar_files[file] = text
    dialect = IcdarDialect.of(icdar_files, results=True)
    for file, text in icdar_files.items():
        words = parse_lines(file, lambda line: words_of([dialect.parse(line)]), text)
        entries.append(Entry(_image_name(file, root), tuple(chain.from_iterable(words))))
    return entries


def _image_name(file: Path, root: Path) -> str:
    return str(file.parent.relative_to(root) / AFFIXES.sub("", file.stem))


def _entry(labelled: Labelled) -> Entry:
    return Entry(labelled.source, words_of(labelled.regions), labelled.page)


def saved_entries(records: Iterable[Saved]) -> Iterator[Entry]:
    """None for an image that could not be read."""
    for page, _, place in records:
        if isinstance(page, Page):
            with located(place):
                words = words_of(Region(points_of(word.polygon), word.text, word.confidence) for word in page.words)
            yield Entry(page.source, words, page.page, (page.width, page.height), Capture.of(page))
