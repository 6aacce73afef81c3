"""The records of an index: each is a result, with its origin under the key `file`."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from signspot.index.identity import Content, Origin, Places, Stamp
from signspot_client import Result
from signspot_client.errors import located
from signspot_client.saved import Fields, Saved


def with_origin(fields: Fields, origin: Origin | None) -> Fields:
    if origin is None:
        return fields
    file: Fields = {"path": origin.place}
    if content := origin.content:
        file |= {"size": content.stamp.size, "times": content.stamp.times}
        file |= {"sha256": content.sha256, "pages": content.pages}
    return fields | {"file": file}


def saved_origin(saved: Saved) -> Origin | None:
    match file := saved.fields.get("file", {}):
        case {"path": str(place), "size": int(size), "times": str(times), "sha256": str(sha), "pages": int() | None}:
            return Origin(place, Content(Stamp(size, times), sha, file["pages"]))
        case {"path": str(place)}:
            return Origin(place, None)
    return None


def origin_of(saved: Saved, places: Places) -> Origin:
    """A result that was saved without one is known by its source, as seen from the working directory."""
    with located(saved.place):
        return saved_origin(saved) or Origin(places.of(saved.result.source), None)


def seen_from_here(saved: Saved, places: Places) -> Result:
    """The result, with a source that leads to its file from the working directory, if that file is there."""
    result, place = saved.result, origin_of(saved, places).place
    with located(saved.place):
        if place != places.of(result.source) and Path(file := places.file_at(place)).exists():
            return replace(result, source=_shortest(file))
    return result


def _shortest(file: str) -> str:
    try:
        return min(os.path.relpath(file), file, key=len)
    except ValueError:  # on another of Windows' drives
        return file
