import io
import random
import struct
import zlib

import pytest
from PIL import Image, PngImagePlugin
from PIL.ExifTags import GPS, Base
from PIL.TiffImagePlugin import IFDRational

from pictures import encode
from sign_files import SIGN, SIGN_TEXT, heic
from signspot import Location, Page
from signspot.images import open_pages
from signspot.images.capture import Capture
from street import CLOCK, MARKET, MARKET_GPS, TAKEN, exif_of

DOT = Image.new("RGB", (16, 16))
UNUSED = IFDRational(0, 0)


def capture(exif, kind="JPEG"):
    return open_pages(heic(DOT, exif=exif) if kind == "HEIC" else encode(DOT, kind, exif=exif))[0].capture


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIC", "TIFF"])
def test_each_format_gives_its_position_and_time(kind):
    assert capture(exif_of(), kind) == Capture(MARKET, TAKEN)


def test_a_pngs_exif_may_follow_its_pixels_which_are_not_decoded(monkeypatch):
    data, chunk = encode(DOT), b"eXIf" + exif_of().removeprefix(b"Exif\0\0")
    late = data[:-12] + struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) + data[-12:]
    monkeypatch.setattr(PngImagePlugin.PngImageFile, "load", lambda _: pytest.fail("it was decoded"))
    assert [open_pages(file)[0].capture for file in (late, data)] == [Capture(MARKET, TAKEN), Capture()]


@pytest.mark.parametrize(
    ("tags", "location"),
    [
        ({GPS.GPSLatitudeRef: "S", GPS.GPSLongitudeRef: "W"}, Location(-10.7725, -106.698)),
        ({GPS.GPSLatitudeRef: "south"}, Location(-10.7725, 106.698)),
        ({GPS.GPSLatitude: (10, 46.35, UNUSED)}, MARKET),
        ({GPS.GPSLatitude: 10.7725}, MARKET),
        ({GPS.GPSLatitude: (0, 0, 0)}, Location(0, 106.698)),
        ({GPS.GPSLatitude: (0, 0, 0), GPS.GPSLongitude: (0, 0, 0)}, None),
        ({GPS.GPSLatitude: (UNUSED,) * 3}, None),
        ({GPS.GPSLatitude: (91, 0, 0)}, None),
        ({GPS.GPSStatus: "V"}, None),
    ],
)
def test_positions_as_cameras_write_them(tags, location):
    assert capture(exif_of(MARKET_GPS | tags)) == Capture(location, TAKEN)


@pytest.mark.parametrize(
    ("clock", "gps", "taken"),
    [
        (CLOCK | {Base.SubsecTimeOriginal: "07"}, {}, "2025-03-01T09:30:05.070+07:00"),
        (CLOCK | {Base.OffsetTimeOriginal: "   :  "}, {}, "2025-03-01T09:30:05"),
        ({Base.DateTimeDigitized: "2025-03-01 09:30:05\0"}, {}, "2025-03-01T09:30:05"),
        ({Base.DateTimeOriginal: "0000:00:00 00:00:00"}, {}, None),
        ({}, {GPS.GPSDateStamp: "2025:03:01", GPS.GPSTimeStamp: (2, 30, 5)}, "2025-03-01T02:30:05+00:00"),
    ],
)
def test_times_as_cameras_write_them(clock, gps, taken):
    assert capture(exif_of(gps, clock)) == Capture(None, taken)


@pytest.mark.filterwarnings("ignore")
def test_damaged_exif_costs_no_picture_and_gives_nothing_impossible():
    rng, seen = random.Random(0), set()
    for _ in range(300):
        exif = bytearray(exif_of())
        for _ in range(3):
            exif[rng.randrange(6, len(exif))] = rng.randrange(256)
        (page,) = open_pages(encode(DOT, "JPEG", exif=bytes(exif)))
        assert page().shape == (16, 16, 3)
        assert not page.capture.location or page.capture.location.is_on_earth
        seen.add(page.capture.location)
    assert {None, MARKET} <= seen


def test_a_page_has_the_keys_only_if_its_file_has_them(reader):
    data = SIGN.encode("JPEG", exif=exif_of())
    for source in (data, Image.open(io.BytesIO(data))):
        page = reader.read(source)
        assert (page.text, page.location, page.taken) == (SIGN_TEXT, MARKET, TAKEN)
    assert page.to_dict()["location"] == {"latitude": 10.7725, "longitude": 106.698}
    assert Page.from_dict(page.to_dict()) == page
    assert not {"location", "taken", "seconds"} & set(reader.read(DOT).to_dict())
