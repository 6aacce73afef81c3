"""A point for each sign, as GeoJSON (RFC 7946)."""

from __future__ import annotations

import json
import pickle
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from typing import IO, Any

from signspot.index.database import naming_errors
from signspot.index.folding import folded_words
from signspot.index.phones import numbers_in
from signspot.index.signs import Sign, signs_of
from signspot.outputs.sightings import Sighting, grouped
from signspot.outputs.writer import Writer, printable
from signspot_client import Location, Page, Result


class GeoJsonWriter(Writer):
    """Any later photo may show a sign again, so all wait for the end: in a temporary database, not in memory."""

    suffix = ".geojson"
    media_type = "application/geo+json"
    whole_files = True

    @contextmanager
    def writing(self, file: IO[bytes]) -> Iterator[Callable[[Result], None]]:
        with naming_errors("a temporary file"), closing(sqlite3.connect("", check_same_thread=False)) as self._spool:
            self._spool.execute("CREATE TABLE sightings (latitude REAL, sighting BLOB)")
            self._spool.execute("CREATE TABLE features (position INTEGER, feature TEXT)")
            self._order = count()
            try:
                yield self._add
            finally:
                self._write(file)

    def _add(self, result: Result) -> None:
        if not isinstance(result, Page):
            return
        self.page_count += 1
        # A video's pages are of different signs already.
        view = f"page {self.page_count}" if result.seconds is None else f"video {result.source}"
        for sign in signs_of(result):
            order, properties = next(self._order), _properties(sign, result)
            if not result.location:
                self._keep(order, None, [properties])
                continue
            name = "".join(word.bare for word in folded_words(properties["name"]))
            sighting = Sighting(order, view, result.location, _words(sign, result), name, properties)
            row = result.location.latitude, pickle.dumps(sighting)
            self._spool.execute("INSERT INTO sightings VALUES (?, ?)", row)

    def _keep(self, order: int, location: Location | None, sightings: list[dict[str, Any]]) -> None:
        """The first sighting is the best."""
        phones = list(dict.fromkeys(number for sighting in sightings for number in sighting["phones"]))
        sources = list(dict.fromkeys(sighting["source"] for sighting in sightings))
        feature = {
            "type": "Feature",
            "geometry": location and {"type": "Point", "coordinates": [location.longitude, location.latitude]},
            "properties": sightings[0] | {"phones": phones, "sightings": len(sightings), "sources": sources},
        }
        self._spool.execute("INSERT INTO features VALUES (?, ?)", (order, json.dumps(feature, ensure_ascii=False)))

    def _write(self, file: IO[bytes]) -> None:
        rows = self._spool.execute("SELECT sighting FROM sightings ORDER BY latitude, rowid")
        for group in grouped(pickle.loads(sighting) for (sighting,) in rows):
            self._keep(min(each.order for each in group), group[0].location, [each.properties for each in group])
        file.write(b'{"type": "FeatureCollection", "features": [')
        for number, (feature,) in enumerate(self._spool.execute("SELECT feature FROM features ORDER BY position")):
            file.write(f"{',' if number else ''}\n{feature}".encode())
        file.write(b"\n]}\n")
        file.flush()


def _properties(sign: Sign, page: Page) -> dict[str, Any]:
    lines = [page.lines[line] for line in sign.lines]
    confidences = [page.words[word].confidence for line in lines for word in line.words] or [lines[0].confidence]
    return {
        "name": printable(page.lines[sign.name].text),
        "text": "\n".join(printable(line.text) for line in lines),
        "phones": [number for line in lines for number in numbers_in(line.text)],
        "confidence": round(sum(confidences) / len(confidences), 3),
        "source": printable(page.source),
        "page": page.page,
        "taken": page.taken and printable(page.taken),
    } | ({} if page.seconds is None else {"seconds": page.seconds})


def _words(sign: Sign, page: Page) -> list[tuple[str, float]]:
    words = [page.words[word] for line in sign.lines for word in page.lines[line].words]
    return [(part.bare, word.confidence) for word in words for part in folded_words(word.text)]
