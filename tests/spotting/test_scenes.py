"""Whole pictures through the shipped weights, with default settings."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw, ImageFilter

from pictures import Text, arc, line, render
from signspot import BadOptionError, Options, Reader
from signspot.geometry.pictures import HostPictures
from signspot.geometry.table import Table
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights
from signspot.spotting.spotter import Spotter

PROSE = "phở bò cơm tấm nhà hàng khách sạn đường Nguyễn Huệ quận thành phố Việt Nam coffee brown 2024 người"
SYLLABLES = PROSE.split()
SIGN = render([*line("PHỞ BÒ GIA TRUYỀN", 320, 100, 48), *line("Lotus Coffee 24", 320, 250, 40)])
SHOP = [*line("NHÀ HÀNG", 440, 60), *line("Việt Nam", 440, 200), *line("Sài Gòn", 440, 410)]
ADDRESS = "www.nhahang-phuongnam-saigon.com.vn/thucdon24"


def texts(page):
    return [word.text for word in page.words]


def iou(a, b):
    a, b = shapely.Polygon(a).buffer(0), shapely.Polygon(b).buffer(0)
    return a.intersection(b).area / a.union(b).area


def typed_page(rows, columns, font_size, size):
    words = random.Random(1)
    lines = (" ".join(words.choices(SYLLABLES, k=columns)) for _ in range(rows))
    return render(
        [w for row, text in enumerate(lines) for w in line(text, size[0] / 2, font_size * (3 + 1.7 * row), font_size)],
        size,
    )


def test_words_come_with_their_polygons_in_reading_order(reader):
    page = reader.read(SIGN.array)
    assert page.text == "PHỞ BÒ GIA TRUYỀN\nLotus Coffee 24"
    assert all(iou(word.polygon, true.polygon) > 0.55 for word, true in zip(page.words, SIGN.words, strict=True))
    assert all(0.5 < word.confidence <= 1 for word in page.words)


@pytest.mark.parametrize(
    "options",
    [
        Options(detectors=("ctnet",), recognizers=("svtr",)),
        Options(detectors=("db",), recognizers=("abinet",)),
        Options(detectors=("db", "ctnet"), recognizers=("abinet", "svtr")),
        Options(fusion="paper"),
        Options(early_stop=False),
        Options(preset="fast"),
        Options(preset="accurate"),
    ],
    ids=str,
)
def test_every_choice_of_members_reads_a_clear_sign(options):
    assert texts(Reader(options, threads=1).read(SIGN.array)) == SIGN.texts


@pytest.mark.parametrize(
    "options",
    [Options(detectors=("east",)), Options(recognizers=()), Options(detectors=("db", "db")), Options(preset="best")],
)
def test_an_unknown_choice_is_refused_with_the_known_ones(options):
    with pytest.raises(BadOptionError, match="choose from"):
        Reader(options)


@pytest.mark.parametrize("recognizer", ["svtr", "abinet"])
def test_each_recognizer_alone_reads_narrow_letters(recognizer):
    narrow = render(line("RESTAURANT International", 500, 100, 64), (1000, 200)).image.resize((420, 200))
    assert Reader(Options(recognizers=(recognizer,)), threads=1).read(narrow).text == "RESTAURANT International"


def test_the_number_of_cores_changes_no_result():
    picture = typed_page(6, 8, 24, (900, 400)).array
    assert Reader(threads=3).read(picture) == Reader(threads=1).read(picture)


def test_sure_contours_and_readings_skip_the_later_networks():
    early, late = Reader(), Reader(Options(early_stop=False))
    assert texts(early.read(SIGN.array)) == texts(late.read(SIGN.array))
    assert early.counts["stopped_early"] > early.counts["contours"] / 2
    assert late.counts["stopped_early"] == 0
    assert early.counts["second_opinions"] < len(SIGN.texts) / 2


@pytest.mark.parametrize("detector", ["ctnet", "db"])
def test_a_curved_word_gets_a_curved_outline(detector):
    letters = [
        Text(letter, 320 + 230 * np.sin(turn), 400 - 230 * np.cos(turn), 60, -np.degrees(turn))
        for letter, turn in zip("RESTAURANT", np.linspace(-0.78, 0.78, 10), strict=True)
    ]
    (word,) = Reader(Options(detectors=(detector,))).read(render(letters).array).words
    outline = shapely.Polygon(word.polygon)
    assert word.text == "RESTAURANT"
    assert outline.area < 0.75 * outline.convex_hull.area


def test_words_along_an_arc_make_one_line(reader):
    assert reader.read(render(arc("CÀ PHÊ SÀI GÒN", 320, 420, 300)).array).text == "CÀ PHÊ SÀI GÒN"


@pytest.mark.parametrize("size", [(1, 1), (2, 5000), (5000, 1), (33, 31), (640, 480)])
@pytest.mark.parametrize("crops", [False, True])
def test_a_blank_picture_has_no_words(size, crops):
    page = Reader(Options(crops=crops), threads=1).read(render([], size).array)
    assert (page.words, page.lines, page.width, page.height) == ((), (), *size)


@pytest.mark.parametrize(
    ("rows", "columns", "font_size", "size"),
    [(50, 16, 38, (2480, 3508)), (90, 22, 20, (2000, 3200)), (170, 2, 22, (330, 6600))],
    ids=["A4 page", "more words than one call lists", "tall screenshot"],
)
def test_no_word_of_a_page_is_lost_or_doubled(reader, rows, columns, font_size, size):
    picture = typed_page(rows, columns, font_size, size)
    assert Counter(texts(reader.read(picture.array))) == Counter(picture.texts)


def test_words_on_the_seams_of_a_panorama_are_read_once(reader):
    picture = render([Text(SYLLABLES[at % 20], 150 + at * 197, 150, 44) for at in range(60)], (12000, 300))
    assert Counter(texts(reader.read(picture.array))) == Counter(picture.texts)


@pytest.mark.parametrize("size", [(4000, 3000), (8000, 6000)])
def test_a_huge_photo_keeps_its_small_signs(reader, size):
    blotches = np.random.default_rng(0).integers(40, 200, (30, 40, 3), np.uint8)
    scene = Image.fromarray(blotches).resize(size, Image.Resampling.BILINEAR)
    signs = [
        Text(word.upper(), size[0] * (at * 0.37 % 0.8 + 0.1), size[1] * (at + 1) / 10, 24)
        for at, word in enumerate(SYLLABLES[:8])
    ]
    for sign in signs:
        ImageDraw.Draw(scene).rectangle([*(sign.quad[0] - 12), *(sign.quad[2] + 12)], "white")
    picture = render(signs, background=scene)
    assert sorted(texts(reader.read(picture.array))) == sorted(picture.texts)


@pytest.mark.parametrize(
    ("text", "size", "font_size"),
    [
        ("PHỞ", (420, 170), 130),
        ("COFFEE", (2000, 600), 480),
        ("STOP", (640, 480), 230),
        ("Việt", (4000, 2200), 1700),
        ("HOTEL", (120, 40), 32),
    ],
)
def test_one_word_may_fill_the_frame(reader, text, size, font_size):
    assert texts(reader.read(render([Text(text, size[0] / 2, size[1] / 2, font_size)], size).array)) == [text]


@pytest.mark.parametrize(
    ("size", "font_size"), [((1400, 300), 48), ((800, 600), 28), ((3000, 2000), 60), ((1280, 720), 20)]
)
@pytest.mark.parametrize("address", [ADDRESS, "https://www.signspot-example.com/gallery/2024"])
def test_a_long_web_address_is_one_word(reader, address, size, font_size):
    assert texts(reader.read(render([Text(address, size[0] / 2, size[1] / 2, font_size)], size).array)) == [address]


@pytest.mark.parametrize("turns", [1, 2, 3])
@pytest.mark.parametrize("picture", [SIGN, render([Text("PHỞ", 300, 200, 80)])], ids=["sign", "one word"])
def test_a_turned_picture_reads_the_same_and_keeps_its_own_pixels(reader, picture, turns):
    turned = np.ascontiguousarray(np.rot90(picture.array, turns))
    page = reader.read(turned)
    assert texts(page) == picture.texts
    assert (page.height, page.width) == turned.shape[:2]
    ink = shapely.multipoints(np.argwhere(turned[..., 0] < 128)[:, ::-1])
    assert shapely.union_all([shapely.Polygon(word.polygon).buffer(8) for word in page.words]).contains(ink)


@pytest.mark.parametrize("angle", [90, -90, 45])
def test_a_steep_sign_is_kept_beside_level_ones(reader, angle):
    picture = render([Text("KARAOKE", 140, 280, 50, angle), *SHOP])
    assert sorted(texts(reader.read(picture.array))) == sorted(picture.texts)


@pytest.mark.parametrize("text", ["HOTEL", "OPEN", "2024", "chợ"])
def test_an_upside_down_word_is_read_beside_upright_ones(reader, text):
    picture = render([Text(text, 150, 300, 44, 180), *SHOP])
    assert sorted(texts(reader.read(picture.array))) == sorted(picture.texts)


@pytest.mark.parametrize(("letters", "pitch"), [("1985", 63), ("204", 72), ("568123", 60), ("HOTEL", 60)])
@pytest.mark.parametrize("others", [[], SHOP], ids=["alone", "beside a sign"])
def test_stacked_letters_are_one_word(reader, letters, pitch, others):
    stack = [Text(letter, 100, 80 + at * pitch, 60) for at, letter in enumerate(letters)]
    found = texts(reader.read(render(stack + others).array))
    assert sorted(found) == sorted([letters, *(word.text for word in others)])


def test_a_table_column_of_figures_is_not_a_stacked_word(reader):
    rows = [("Cơm", "2"), ("Phở", "3"), ("Bánh", "5"), ("Nước", "8")]
    cells = [
        Text(text, x, 80 + at * 52, 44) for at, row in enumerate(rows) for text, x in zip(row, (150, 450), strict=True)
    ]
    assert sorted(texts(reader.read(render(cells).array))) == sorted(cell.text for cell in cells)


def test_codes_prices_brands_and_unaccented_words_stay_as_written(reader):
    rows = ["51F-123.45 25.000đ WD-40", "PHO BO Vinamilk Xyzzor", "CUA HANG dien thoai"]
    picture = render([word for at, row in enumerate(rows) for word in line(row, 500, 80 + 130 * at)], (1000, 440))
    assert reader.read(picture.array).text == "\n".join(rows)


def test_blur_lowers_confidence(reader):
    picture = render(line("Quán Trường Nghĩa", 320, 200, 24))
    clear, blurred = (reader.read(picture.image.filter(ImageFilter.GaussianBlur(radius))).words for radius in (0, 2.6))
    assert sum(word.confidence for word in blurred) < sum(word.confidence for word in clear) - 0.1


def test_a_crop_is_not_cut_down_to_a_part_that_reads_better(monkeypatch):
    picture = render([Text("HOTEL", 110, 36), Text("mini", 262, 36, colour="lightgrey")], (330, 72))
    part = Table(picture=np.zeros(1, int), contour=picture.contours[:1], upside_down=np.zeros(1))
    monkeypatch.setattr("signspot.spotting.crop_steps.outline_crops", lambda *_: part)
    weights = Weights.open()
    weights = replace(weights, thresholds=replace(weights.thresholds, crop_reads_well=2))
    (page,) = Spotter(OnnxNetworks(weights), weights).spot(HostPictures([picture.array]), Options(crops=True))
    assert page.text.replace(" ", "") == "HOTELmini"


@pytest.mark.parametrize(
    ("word", "size"),
    [
        (Text("Nguyễn", 110, 36), (220, 72)),
        (Text("HOTEL", 160, 130, angle=35), (320, 260)),
        (Text("COFFEE", 36, 125, angle=90), (72, 250)),
        (Text(ADDRESS, 680, 36, 48), (1360, 72)),
    ],
    ids=["tight", "loose and tilted", "on its side", "long"],
)
def test_a_crop_is_one_word(word, size):
    assert texts(Reader(Options(crops=True), threads=1).read(render([word], size).array)) == [word.text]
