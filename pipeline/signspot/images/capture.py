"""Where and when a picture was taken."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from signspot_client import Location, Page


class Capture(NamedTuple):
    """The fields of a `Page` that come from its file, not from its pixels."""

    location: Location | None = None
    taken: str | None = None
    seconds: float | None = None

    @classmethod
    def of(cls, page: Page) -> Capture:
        return cls(page.location, page.taken, page.seconds)

    def onto(self, page: Page) -> Page:
        return replace(page, **self._asdict())


def location_at(latitude: float, longitude: float) -> Location | None:
    """To a centimetre. None for what is no place, and for 0, 0, which cameras write when they have no fix."""
    location = Location(round(latitude, 7), round(longitude, 7))
    return location if location.is_on_earth and (latitude or longitude) else None
