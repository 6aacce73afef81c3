"""Adds results to a JSON Lines index. The caller must hold the file's lock."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from signspot.index.identity import Places, content_of
from signspot.index.records import origin_of, record_line
from signspot.index.resuming import Held, Origin, Plan, plan_resume
from signspot_client import Failure, Result
from signspot_client.saved import json_line, read_saved


class JsonLinesIndex:
    """A run may be killed at any moment: each line is whole or is passed over, and says how many pages its file has."""

    def __init__(self, path: Path) -> None:
        self._path, self._places = path, Places(path)
        self._origins: dict[str, Origin] = {}  # of the files that are being read
        self._latest = ""
        self._out_of_reach: set[str] = set()

    def resume(self, sources: Sequence[str]) -> list[str]:
        """Returns the sources that are still to be read, each file once, and takes out what they will replace."""
        by_place: dict[str, str] = {}
        for source in sources:
            by_place.setdefault(self._places.of(source), source)
        self._path.open("ab").close()  # makes a new one, and finds out early if it cannot be written
        plan = plan_resume(self._held(), by_place, self._places)
        if plan.dropped or plan.updated or not self._ends_with_a_whole_line():
            self._rewrite(plan)
        self._out_of_reach = plan.out_of_reach
        return plan.unread

    def note(self, source: str) -> str:
        """Call just before the reader gets `source`, to note what it holds at that moment. Returns it."""
        self._origins[source] = Origin(self._places.of(source), content_of(source))
        return source

    def add(self, result: Result) -> None:
        """Takes results in the order of their sources."""
        if result.source != self._latest:
            self._origins.pop(self._latest, None)
            self._latest = result.source
        origin = self._origins.get(result.source)
        if origin and origin.place in self._out_of_reach and isinstance(result, Failure):
            return
        with self._path.open("ab") as file:
            file.write((record_line(result.to_dict(), origin) if origin else json_line(result.to_dict())).encode())

    def _held(self) -> dict[str, Held]:
        held: dict[str, Held] = {}
        for saved in read_saved(self._path):
            place, content = origin_of(saved, self._places)
            held.setdefault(place, Held(content)).add(saved.result, content)
        return held

    def _ends_with_a_whole_line(self) -> bool:
        with self._path.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            return file.read() in (b"", b"\n")

    def _rewrite(self, plan: Plan) -> None:
        """Into a new file, which takes the old one's name only when it is all on the disk."""
        real = self._path.resolve()
        draft = real.with_name(f".{real.name}.new")
        try:
            draft.unlink(missing_ok=True)  # left by a run that was killed here
            with draft.open("xb") as file:
                shutil.copymode(real, draft)
                file.writelines(line.encode() for line in self._kept_lines(plan))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)

    def _kept_lines(self, plan: Plan) -> Iterator[str]:
        for saved in read_saved(self._path):
            place = origin_of(saved, self._places).place
            if place in plan.updated:
                source, origin = plan.updated[place]
                yield record_line(saved.fields | {"source": source or saved.result.source}, origin)
            elif place not in plan.dropped:
                yield json_line(saved.fields)
