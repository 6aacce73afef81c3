"""What adding to an index is like, however it is stored. The caller must hold the file's lock."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path

from signspot.index.identity import Origin, Places, content_of
from signspot.index.records import origin_of, saved_origin, with_origin
from signspot.index.resuming import Held, Plan, plan_resume
from signspot_client import Failure, Result
from signspot_client.errors import located
from signspot_client.saved import Fields, Saved


class Index(ABC):
    """A run may be killed at any moment: each record is whole or absent, and says how many pages its file has."""

    def __init__(self, path: Path) -> None:
        self._path, self._places = path, Places(path)
        self._origins: dict[str, Origin] = {}  # of the files that are being read
        self._latest, self._count = "", 0  # a source, and its results so far
        self._maybe_last: Result | None = None  # of a video
        self._out_of_reach: set[str] = set()

    def resume(self, sources: Sequence[str]) -> list[str]:
        """Returns the sources that are still to be read, each file once, and takes out what they will replace."""
        by_place: dict[str, str] = {}
        for source in sources:
            by_place.setdefault(self._places.of(source), source)
        held: dict[str, Held] = {}
        for saved in self._records():
            place, content = origin_of(saved, self._places)
            held.setdefault(place, Held(content)).add(saved.result, content)
        plan = plan_resume(held, by_place, self._places)
        self._follow(plan)
        self._out_of_reach = plan.out_of_reach
        return plan.unread

    def note(self, source: str) -> str:
        """Call just before the reader gets `source`, to note what it holds at that moment. Returns it."""
        self._origins[source] = Origin(self._places.of(source), content_of(source))
        return source

    def add(self, result: Result) -> None:
        """Takes results in the order of their sources. A video's latest waits, since the last one counts them."""
        if result.source != self._latest:
            self.end_source()
        origin, self._count = self._origins.get(result.source), self._count + 1
        self._latest = result.source
        if origin and origin.place in self._out_of_reach and isinstance(result, Failure):
            return
        ready: Result | None = result
        if origin and origin.content and origin.content.pages is None:
            ready, self._maybe_last = self._maybe_last, result
        if ready:
            self.put(ready, origin)
            self._flush()

    def end_source(self) -> None:
        """Call when the reader has given all its results, and not when it was stopped."""
        origin = self._origins.pop(self._latest, None)
        last, count, self._maybe_last, self._count = self._maybe_last, self._count, None, 0
        if last and origin and origin.content:
            self.put(last, origin._replace(content=origin.content._replace(pages=count)))
            self._flush()

    def close(self) -> None:
        try:
            if self._maybe_last:
                self.put(self._maybe_last, self._origins[self._latest])
            self._flush()
        finally:
            self._close()

    def origin_from(self, saved: Saved, places: Places) -> Origin | None:
        """That of a record of another index, as this one would give it."""
        with located(saved.place):
            origin = saved_origin(saved)
            return origin and origin._replace(place=self._places.of(places.file_at(origin.place)))

    @abstractmethod
    def put(self, result: Result, origin: Origin | None = None) -> None:
        """Saves a result as it is, by the time that the index is closed."""

    @abstractmethod
    def _close(self) -> None: ...

    @abstractmethod
    def _flush(self) -> None:
        """After it, killing the process loses nothing."""

    @abstractmethod
    def _records(self) -> Iterable[Saved]:
        """Their pages may lack their words."""

    @abstractmethod
    def _follow(self, plan: Plan) -> None:
        """Drops and updates records: all of them, or if it fails, none."""

    def _planned(self, saved: Saved, plan: Plan) -> Fields | None:
        """The fields that a record is to have. None if it is dropped."""
        place = origin_of(saved, self._places).place
        if place in plan.updated:
            source, origin = plan.updated[place]
            return with_origin(saved.fields | {"source": source or saved.result.source}, origin)
        return None if place in plan.dropped else saved.fields
