"""What a video's container says: whether the file is whole, and where and when it was recorded."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import BinaryIO

from signspot.images.capture import location_at
from signspot_client import Location

PLACE_TAGS = ("com.apple.quicktime.location.iso6709", "location")
TIME_TAGS = ("com.apple.quicktime.creationdate", "creation_time")  # only the first has the local offset from UTC
UNSET_UNTIL, LATEST_YEAR = 1971, 2200  # a camera without a clock counts from 1904 or 1970
ISO_6709 = re.compile(r"([+-]\d{1,2}(?:\.\d+)?)([+-]\d{1,3}(?:\.\d+)?)(?![\d.])")
MEDIA_PARTS = (b"mdat", b"moov", b"moof", b"RIFF", b"\x18\x53\x80\x67")  # phones append other things, in any form


def recorded_at(tags: Mapping[str, str]) -> tuple[Location | None, datetime | None]:
    """What is missing or damaged is None."""
    tags = {name.lower(): value for name, value in tags.items()}
    places = (ISO_6709.match(tags.get(name, "")) for name in PLACE_TAGS)
    locations = (location_at(float(place[1]), float(place[2])) for place in places if place)
    times = (_time(tags.get(name, "")) for name in TIME_TAGS)
    return next(filter(None, locations), None), next(filter(None, times), None)


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        if UNSET_UNTIL <= (time := datetime.fromisoformat(text)).year < LATEST_YEAR:
            return time
    return None


def is_cut_short(file: BinaryIO, container: str) -> bool:
    """Whether the file ends before the length that it states. Decoders stop there without a word."""
    header, size, at = {"mov": _box, "avi": _chunk, "matroska": _element}[container], file.seek(0, os.SEEK_END), 0
    while at < size:
        file.seek(at)
        kind, length = header(file.read(16))
        if not length:  # it runs to the end of the file
            return False
        if (at := at + length) > size:
            return kind in MEDIA_PARTS
    return False


def _box(head: bytes) -> tuple[bytes, int]:
    length = int.from_bytes(head[:4])
    return head[4:8], int.from_bytes(head[8:16]) if length == 1 else length


def _chunk(head: bytes) -> tuple[bytes, int]:
    length = int.from_bytes(head[4:8], "little")
    return head[:4], 0 if length in (0, 2**32 - 1) else 8 + length


def _element(head: bytes) -> tuple[bytes, int]:
    """The first set bit of its length says how many bytes that takes. All ones stand for a length that is unknown."""
    width = 9 - int.from_bytes(head[4:5]).bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(head[4 : 4 + width]) & unknown
    return head[:4], 0 if length == unknown or width > 8 else 4 + width + length
