"""Made-up results of street photos, and EXIF that says where a photo was taken."""

import math

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from signspot import Block, Line, Location, Page, Word

MARKET = Location(10.7725, 106.698)
TAKEN = "2025-03-01T09:30:05+07:00"
MARKET_GPS = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (10, 46, 21), GPS.GPSLongitudeRef: "E"}
MARKET_GPS[GPS.GPSLongitude] = (106, 41, 52.8)
CLOCK = {Base.DateTimeOriginal: "2025:03:01 09:30:05", Base.OffsetTimeOriginal: "+07:00"}


def exif_of(gps=MARKET_GPS, clock=CLOCK):
    exif = Image.Exif()
    exif.update({part: dict(tags) for part, tags in {IFD.GPSInfo: gps, IFD.Exif: clock}.items() if tags})
    return exif.tobytes()


def moved(north=0, east=0, start=MARKET):
    """By so many metres."""
    degree = 111_195
    longitude = start.longitude + east / degree / math.cos(math.radians(start.latitude))
    return Location(start.latitude + north / degree, (longitude + 180) % 360 - 180)


def photo(source, *signs, **fields):
    """A sign's lines are parted by " / ". One that starts with "^" is tall, and a word that ends in "?" is doubtful."""
    words, lines, blocks = [], [], []
    for sign in signs:
        first_line = len(lines)
        for text in sign.split(" / "):
            top, height, first = 100 * len(lines), 80 if text.startswith("^") else 30, len(words)
            outline = (0, top), (500, top), (500, top + height), (0, top + height)
            words += [Word(w.rstrip("?"), 0.6 if w[-1] == "?" else 0.99, outline) for w in text.lstrip("^").split()]
            own = words[first:]
            confidence = min(word.confidence for word in own)
            lines.append(Line(" ".join(w.text for w in own), outline, tuple(range(first, len(words))), confidence))
        blocks.append(Block(outline, tuple((line,) for line in range(first_line, len(lines)))))
    return Page(source, fields.pop("page", 1), 640, 480, tuple(words), tuple(lines), tuple(blocks), **fields)
