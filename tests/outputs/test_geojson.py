import io
import json
import random
import re
import subprocess

import pikepdf
import pytest

from pictures import line, render
from signspot import Failure, Location, export
from signspot.cli.main import main
from street import MARKET, TAKEN, exif_of, moved, photo

SHOP = "Quán cơm / ^BẾP LỬA HỒNG / ĐT: 0901 234 567"


def features(*results):
    return json.loads(export(results, "geojson"))["features"]


def points(*results):
    return [feature["properties"] for feature in features(*results)]


def test_each_sign_is_a_point_and_one_without_a_position_is_kept():
    located = photo("a.jpg", SHOP, "^0901234567 / CẤM? ĐỖ", location=MARKET, taken=TAKEN)
    shop, notice, lost = features(located, Failure("b.jpg", "damaged"), photo("c.jpg"), photo("d.jpg", SHOP))
    assert shop["geometry"] == notice["geometry"] == {"type": "Point", "coordinates": [106.698, 10.7725]}
    assert shop["properties"] == {
        **{"name": "BẾP LỬA HỒNG", "text": "Quán cơm\nBẾP LỬA HỒNG\nĐT: 0901 234 567", "phones": ["+84901234567"]},
        **{"confidence": 0.99, "source": "a.jpg", "page": 1, "taken": TAKEN, "sightings": 1, "sources": ["a.jpg"]},
    }
    assert (notice["properties"]["name"], notice["properties"]["confidence"]) == ("CẤM ĐỖ", 0.86)
    assert (lost["geometry"], lost["properties"]["source"]) == (None, "d.jpg")


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("ĐT: 0904 334 771 0914 263 291", ["+84904334771", "+84914263291"]),
        ("Tel:(028)38.325.467 - 0366.280.595", ["+842838325467", "+84366280595"]),
        ("Số 12 0901234567 (+84) 90 123 4567", ["+84901234567"]),
        ("Hotline 1900 1234, +44 20 7946 0958", ["+8419001234", "+442079460958"]),
        ("Giá 350.000.000 đ 845.000.000 đ", []),
        ("08:00 - 21:30 01/10/2019 0901 234", []),
    ],
)
def test_telephone_numbers(text, phones):
    assert points(photo("a.jpg", text))[0]["phones"] == phones


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        (SHOP, SHOP, 1),
        (SHOP, "Quan com / ^BEP LUA HONG / ĐT:0901.234.567", 1),
        (SHOP, "Quán cơm / ^BẾP LỬA HÔMG? / ĐT: 0901 234 561?", 1),
        (SHOP, "Quán c / ^BẾP LỬA H / ĐT: 0901", 1),
        (SHOP, "BẾP LỬA HỒNG", 1),
        ("VINAMILK", "VINAMLK", 1),
        (SHOP, "Quán cơm", 2),
        ("PHỞ BÒ", "PHỞ GÀ", 2),
        ("CỬA HÀNG TẠP HÓA LAN", "CỬA HÀNG TẠP HÓA LAM", 2),
        ("CHO THUÊ NHÀ / 0901 234 567", "CHO THUÊ NHÀ / 0901 234 888", 2),
    ],
)
def test_sightings_of_one_sign_are_one_point_and_like_signs_are_not(one, other, count):
    assert len(points(photo("a", one, location=MARKET), photo("b", other, location=moved(15, 15)))) == count


def test_a_point_has_its_best_sighting_and_every_number():
    worse = photo("worse", "^BẾP? LỬA? HỒNG? / 0901234567? 0901234568?", location=MARKET)
    best = photo("best", SHOP.replace("567", "567 0901234569"), location=moved(20), taken=TAKEN)
    (feature,) = features(worse, best)
    assert feature["geometry"]["coordinates"] == [best.location.longitude, best.location.latitude]
    assert [feature["properties"][key] for key in ("source", "taken", "sources", "phones")] == [
        *("best", TAKEN, ["best", "worse"]),
        ["+84901234567", "+84901234569", "+84901234568"],
    ]


def test_the_same_text_is_two_signs_in_one_photo_or_video_and_far_apart():
    twice = [photo(name, "ATM", "ATM", location=MARKET) for name in "ab"]
    assert [point["sources"] for point in points(*twice)] == [["a", "b"], ["a", "b"]]
    clip = [photo("clip.mp4", "ATM", page=n, location=MARKET, seconds=n / 2) for n in (1, 2)]
    assert [point["seconds"] for point in points(*clip)] == [0.5, 1]
    for north, east in (1, 0), (0, 1):  # each is near the next, and yet they do not all chain up
        road = [photo(str(n), "CẤM ĐỖ", location=moved(30 * n * north, 30 * n * east)) for n in range(10)]
        assert [point["sightings"] for point in points(*road)] == [2] * 5


@pytest.mark.parametrize("start", [MARKET, Location(-16.8, 179.9999)], ids=str)
def test_a_town_photographed_in_any_order_gives_each_sign_once(start):
    rng, pages = random.Random(0), []
    for shop in range(60):
        north, east = rng.uniform(-100, 100), rng.uniform(-100, 100)
        name = "".join(rng.sample("BCDGHKLMNPSV", 6))
        for _ in range(3):
            place = moved(north + rng.uniform(-15, 15), east + rng.uniform(-15, 15), start)
            pages.append(photo(f"{shop}", f"NHÀ THUỐC {name}", location=place))
    rng.shuffle(pages)
    assert sorted((int(*point["sources"]), point["sightings"]) for point in points(*pages)) == [
        (n, 3) for n in range(60)
    ]


@pytest.mark.gdal
def test_from_folder_to_map(write):
    sign = render([*line("PHỞ BÒ", 320, 90, 80), *line("0901 234 567", 320, 190, 48)], (640, 280))
    for name, exif in {"1": exif_of(), "2": exif_of(), "3": b""}.items():
        write(f"photos/{name}.jpg", sign.encode("JPEG", exif=exif))
    assert main(["read", "photos", "-o", "index.db"]) == main(["convert", "index.db", "-o", "signs.geojson"]) == 0
    done = subprocess.run(["ogrinfo", "-ro", "-al", "signs.geojson"], capture_output=True, text=True, check=True)
    assert (done.stderr, re.findall("POINT.*", done.stdout)) == ("", ["POINT (106.698 10.7725)"])
    for said in ("Feature Count: 2", "name (String) = PHỞ BÒ", "(1:+84901234567)", "= 2025/03/01 09:30:05+07"):
        assert said in done.stdout


def test_a_report_and_a_pdf_carry_no_position(write):
    picture, page = render(line("PHỞ BÒ", 160, 60)), photo("a.jpg", "PHỞ BÒ", location=MARKET)
    write("a.jpg", picture.encode("JPEG", exif=exif_of()))
    report, plain = export(page, "html"), io.BytesIO()
    pikepdf.open(io.BytesIO(export(page, "pdf"))).save(plain, qdf=True)
    assert not re.search(rb"10\.772|106\.698|Exif", plain.getvalue())
    write("a.jpg", picture.encode("JPEG"))
    assert report == export(photo("a.jpg", "PHỞ BÒ"), "html")
