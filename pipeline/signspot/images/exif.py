"""A photo's position and time, from its EXIF. What is missing or damaged there is left out, and costs nothing else."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from typing import IO, Any, TypeVar

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from signspot.images.capture import Capture, location_at
from signspot_client import Location

Tags = Mapping[int, Any]
Value = TypeVar("Value")

# A time, its fraction of a second and its offset from UTC. The plain DateTime tag is that of the last edit.
CLOCKS = (
    (Base.DateTimeOriginal, Base.SubsecTimeOriginal, Base.OffsetTimeOriginal),
    (Base.DateTimeDigitized, Base.SubsecTimeDigitized, Base.OffsetTimeDigitized),
)
NO_FIX = "V"  # the position is then the last one known, from any time before


def capture_of(image: Image.Image) -> Capture:
    """Decodes no pixels."""
    if not (exif := _unless_damaged(_exif, image)):
        return Capture()
    gps, photo = (_unless_damaged(exif.get_ifd, part) or {} for part in (IFD.GPSInfo, IFD.Exif))
    times = [_unless_damaged(_camera_time, photo, *clock) for clock in CLOCKS] + [_unless_damaged(_gps_time, gps)]
    return Capture(_unless_damaged(_location, gps), next(filter(None, times), None))


def _unless_damaged(read: Callable[..., Value], *arguments: Any) -> Value | None:
    try:
        return read(*arguments)
    except Exception:  # Pillow raises every kind, and a tag may hold any type
        return None


def _exif(image: Any) -> Image.Exif:
    if image.format != "PNG" or image.fp is None:
        return image.getexif()
    # A PNG's EXIF may follow its pixels, all of which Pillow would decode to get there.
    header = Image.Image()
    header.info = image.info | ({"exif": chunk} if (chunk := _png_chunk(image.fp, b"eXIf")) else {})
    return header.getexif()


def _png_chunk(file: IO[bytes], kind: bytes) -> bytes | None:
    file.seek(8)
    while len(head := file.read(8)) == 8:
        length = int.from_bytes(head[:4])
        if head[4:] == kind:
            return file.read(length)
        file.seek(length + 4, os.SEEK_CUR)
    return None


def _location(gps: Tags) -> Location | None:
    if _text(gps, GPS.GPSStatus) == NO_FIX:
        return None
    latitude, longitude = _sexagesimal(gps[GPS.GPSLatitude]), _sexagesimal(gps[GPS.GPSLongitude])
    south, west = _text(gps, GPS.GPSLatitudeRef).startswith("S"), _text(gps, GPS.GPSLongitudeRef).startswith("W")
    return location_at(-abs(latitude) if south else latitude, -abs(longitude) if west else longitude)


def _sexagesimal(value: Any) -> float:
    """Degrees or hours, with their minutes and seconds. Some cameras write 0/0 for a part that they do not use."""
    whole, *parts = value if isinstance(value, tuple) else (value,)
    rest = sum(float(part) / 60**power for power, part in enumerate(parts, start=1) if getattr(part, "numerator", part))
    return float(whole) - abs(rest) if whole < 0 else float(whole) + rest


def _camera_time(photo: Tags, time_tag: int, fraction_tag: int, offset_tag: int) -> str:
    year, month, day, hour, minute, second = map(int, re.findall(r"\d+", _text(photo, time_tag))[:6])
    fraction, offset = _text(photo, fraction_tag), _text(photo, offset_tag)
    return (
        datetime(year, month, day, hour, minute, second).isoformat()
        + (f".{fraction[:3]:0<3}" if re.fullmatch("[0-9]+", fraction) else "")
        + (offset if re.fullmatch("[+-][01][0-9]:[0-5][0-9]", offset) else "")
    )


def _gps_time(gps: Tags) -> str:
    year, month, day = map(int, re.findall(r"\d+", _text(gps, GPS.GPSDateStamp)))
    since_midnight = timedelta(hours=_sexagesimal(gps[GPS.GPSTimeStamp]))
    return (datetime(year, month, day, tzinfo=UTC) + since_midnight).isoformat(timespec="seconds")


def _text(tags: Tags, tag: int) -> str:
    value = tags.get(tag, "")
    return (value.decode("latin-1") if isinstance(value, bytes) else str(value)).strip("\0 ").upper()
