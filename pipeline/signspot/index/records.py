"""The lines of a JSON Lines index: each is a result, with its origin under the key `file`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from signspot.index.identity import Content, Places, Stamp
from signspot.index.resuming import Origin
from signspot_client import Result
from signspot_client.errors import located
from signspot_client.saved import Fields, Saved, json_line


def record_line(fields: Fields, origin: Origin) -> str:
    file: Fields = {"path": origin.place}
    if content := origin.content:
        file |= {"size": content.stamp.size, "times": content.stamp.times}
        file |= {"sha256": content.sha256, "pages": content.pages}
    return json_line(fields | {"file": file})


def origin_of(saved: Saved, places: Places) -> Origin:
    """A result that was saved without one is known by its source, as seen from the working directory."""
    with located(saved.place):
        match saved.fields.get("file"):
            case {"path": str(place), "size": int(size), "times": str(times), "sha256": str(sha), "pages": int(pages)}:
                return Origin(place, Content(Stamp(size, times), sha, pages))
            case {"path": str(place)}:
                return Origin(place, None)
        return Origin(places.of(saved.result.source), None)


def seen_from_here(records: Iterable[Saved], index: Path) -> Iterator[Result]:
    """The results, each with a source that leads to its file from the working directory, if that file is there."""
    places = Places(index)
    for saved in records:
        result, place = saved.result, origin_of(saved, places).place
        with located(saved.place):
            if place != places.of(result.source) and Path(file := places.file_at(place)).exists():
                result = replace(result, source=_shortest(file))
        yield result


def _shortest(file: str) -> str:
    try:
        return min(os.path.relpath(file), file, key=len)
    except ValueError:  # on another of Windows' drives
        return file
