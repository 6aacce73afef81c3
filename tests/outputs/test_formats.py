"""Each format is checked by a reader that is not ours."""

import ast
import csv
import io
import json
import re
import xml.etree.ElementTree as ElementTree
from dataclasses import replace

import alto
import numpy as np
import pytest
from hocr_spec import HocrValidator
from hocr_tools_lib.tools.hocr_lines import lines as hocr_lines
from hocr_tools_lib.utils.node_utils import get_bbox, get_prop
from lxml import html
from PIL import Image
from pycocotools.coco import COCO

from pictures import Text, line, render
from sign_files import SIGN
from signspot import BadOptionError, Block, Failure, Line, Page, Word, draw, export
from signspot.outputs import FORMATS
from signspot.outputs.fonts import drawable, font
from signspot.recognition.alphabet import LETTERS, UNKNOWN
from signspot_client.results import result_from_dict


def box(left, top, right, bottom):
    return ((left, top), (right, top), (right, bottom), (left, bottom))


def page_of(source, *rows, number=1):
    """Words of 80 by 30 pixels, the first at (10, 20)."""
    words, lines = [], []
    for row, texts in enumerate(rows):
        top, start = 20 + 50 * row, len(words)
        words += [Word(text, 0.875, box(10 + 100 * n, top, 90 + 100 * n, top + 30)) for n, text in enumerate(texts)]
        outline = box(10, top, 100 * len(texts) - 10, top + 30)
        lines.append(Line(" ".join(texts), outline, tuple(range(start, len(words)))))
    return Page(source, number, 640, 480, tuple(words), tuple(lines))


AWKWARD = ["<script>", "=1+1", "\"a\"&'b'", "true\\null", "@x;-2", "]]>"]
SHOP = page_of("ảnh/phở 1.jpg", ["PHỞ", "BÒ"], AWKWARD)
RESULTS = [
    SHOP,
    Failure("bad.jpg", "not an image"),
    page_of("blank.png"),
    page_of("menu.pdf", ["Đặc", "biệt"], number=2),
]
TEXTS = ["PHỞ", "BÒ", *AWKWARD, "Đặc", "biệt"]


def saved(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(export(RESULTS, name).encode())
    return str(path)


def test_text_names_its_pages_only_if_there_are_several():
    assert export(page_of("a.jpg", ["PHỞ", "BÒ"], ["ngon"]), "text") == "PHỞ BÒ\nngon\n"
    assert export(RESULTS[2:], "text") == "==> blank.png <==\n\n==> menu.pdf, page 2 <==\nĐặc biệt\n"


MENU = replace(
    page_of("menu.jpg", ["THỰC", "ĐƠN"], ["Phở"], ["45k"], ["Chè"], ["9k"]),
    blocks=(Block(box(10, 20, 190, 50), ((0,),)), Block(box(10, 70, 90, 250), ((1, 2), (3, 4)))),
)


def test_text_and_csv_keep_a_tables_rows():
    assert export(MENU, "text") == "THỰC ĐƠN\nPhở\t45k\nChè\t9k\n"
    rows = csv.DictReader(io.StringIO(export(MENU, "csv")))
    assert [row["block"] + row["row"] + row["line"] for row in rows] == ["111", "111", "212", "213", "224", "225"]


def test_text_and_csv_give_a_frames_time():
    frame = replace(MENU, source="clip.mp4", seconds=61.5)
    assert export(frame, "text").startswith("==> clip.mp4, 1:01.5 <==\n")
    assert {row["seconds"] for row in csv.DictReader(io.StringIO(export(frame, "csv")))} == {"61.5"}


def test_hocr_alto_and_the_report_keep_blocks():
    areas = html.fromstring(export(MENU, "hocr")).find_class("ocr_carea")
    assert [tuple(get_bbox(area)) for area in areas] == [block.box for block in MENU.blocks]
    assert [len(area.find_class("ocr_par")[0].find_class("ocr_line")) for area in areas] == [1, 4]
    blocks = ElementTree.fromstring(export(MENU, "alto")).findall(".//{*}TextBlock")
    assert [(block.get("VPOS"), len(block.findall("{*}TextLine"))) for block in blocks] == [("20", 1), ("70", 4)]
    rows = html.fromstring(export(MENU, "html")).findall(".//table/tr")
    assert [[cell.text_content() for cell in row] for row in rows] == [["Phở", "45k"], ["Chè", "9k"]]


def test_json_lines_read_back():
    rows = export(RESULTS, "jsonl").splitlines()
    assert [result_from_dict(json.loads(row)) for row in rows] == RESULTS
    assert "PHỞ" in rows[0]


def test_csv_has_a_row_for_each_word_and_no_formula():
    document = export(replace(SHOP, source="=cmd.jpg"), "csv")
    assert document.startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(document[1:])))
    assert list(rows[1].values()) == ["'=cmd.jpg", "1", "1", "BÒ", "0.875", "110", "20", "190", "50", "1", "1", ""]
    assert [row["text"] for row in rows[2:]] == ["<script>", "'=1+1", "\"a\"&'b'", "true\\null", "'@x;'-2", "]]>"]


def test_hocr_meets_its_specification(tmp_path):
    path = saved(tmp_path, "hocr")
    report = HocrValidator("standard").validate(path, parse_strict=True)
    assert report.is_valid(), report.format("text")
    assert list(hocr_lines(path)) == ["PHỞ BÒ", " ".join(AWKWARD), "Đặc biệt"]
    words = html.parse(path).getroot().find_class("ocrx_word")
    assert (tuple(get_bbox(words[1])), get_prop(words[1], "x_wconf")) == ((110, 20, 190, 50), "88")
    assert [word.text for word in words] == TEXTS


def test_a_file_name_cannot_add_an_hocr_property():
    page = html.fromstring(export(page_of('a"; bbox 1 1 2 2; ".jpg'), "hocr")).find_class("ocr_page")[0]
    assert tuple(get_bbox(page)) == (0, 0, 640, 480)


def test_alto_reads_back():
    # This reader knows only version 3's namespace, and no polygons. The rest is the same in both versions.
    document = alto.parse(re.sub("<Shape>.*?</Shape>", "", export(RESULTS, "alto").replace("ns-v4", "ns-v3")))
    assert document.extract_words() == TEXTS
    assert [(page.width, page.height) for page in document.layout.pages] == [(640, 480)] * 3
    word = document.layout.pages[0].extract_strings()[1]
    assert (word.hpos, word.vpos, word.width, word.height, word.confidence) == (110, 20, 80, 30, 0.875)
    tree = ElementTree.fromstring(export(SHOP, "alto"))
    assert tree.findtext(".//{*}fileName") == SHOP.source
    assert tree.find(".//{*}String/{*}Shape/{*}Polygon").get("POINTS") == "10,20 90,20 90,50 10,50"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_coco_reads_back(tmp_path):
    coco = COCO(saved(tmp_path, "coco"))
    assert [image["file_name"] for image in coco.imgs.values()] == [SHOP.source, "blank.png", "menu.pdf"]
    assert [word["utf8_string"] for word in coco.anns.values()] == TEXTS
    assert [len(coco.getAnnIds(imgIds=image)) for image in coco.imgs] == [8, 0, 2]
    word = coco.anns[2]
    assert (word["bbox"], word["area"]) == ([110, 20, 80, 30], 2400)
    assert coco.annToMask(word)[20:50, 110:190].sum() == coco.annToMask(word).sum() == 2400


def as_ppocrlabel_reads(labels):
    return ast.literal_eval(labels.replace("false", "False").replace("true", "True").replace("null", "None"))


@pytest.mark.parametrize("parse", [json.loads, as_ppocrlabel_reads])
def test_paddle_labels(parse):
    labels = {name: parse(row) for name, row in (row.split("\t") for row in export(RESULTS, "paddle").splitlines())}
    assert list(labels) == [SHOP.source, "blank.png", "menu.pdf#page=2"]
    assert [word["transcription"] for words in labels.values() for word in words] == TEXTS
    points = [[110, 20], [190, 20], [190, 50], [110, 50]]
    assert labels[SHOP.source][1] == {"transcription": "BÒ", "points": points, "difficult": False}


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "pdf"])
@pytest.mark.parametrize(
    "results", [[], [page_of("a\x1b[2J\n\t\udcff<.jpg", ["x\x07"]), page_of("b")]], ids=["none", "odd"]
)
def test_no_results_and_odd_file_names_still_make_a_valid_document(name, results):
    document = export(results, name).encode()
    assert not set(b"\x1b\x07") & set(document)
    if name in ("hocr", "alto"):
        ElementTree.fromstring(document)
    elif name == "coco":
        assert len(json.loads(document)["images"]) == len(results)
    elif name == "geojson":
        assert len(json.loads(document)["features"]) == len(results[:1])
    elif name == "jsonl":
        assert [json.loads(row)["source"] for row in document.splitlines()] == [page.source for page in results]
    elif name == "paddle":
        assert document.count(b"\n") == document.count(b"\t") == len(results)


def test_an_unknown_format_is_refused():
    with pytest.raises(BadOptionError, match="choose from text, jsonl"):
        export(SHOP, "docx")


def test_the_font_draws_every_letter_in_its_own_way():
    letters = set(LETTERS) - {"Ð"} | {UNKNOWN}  # Ð looks like Đ, and what is unknown like any missing glyph
    shapes = [bytes(font(40).getmask(f"|{drawable(letter)}|")) for letter in letters]
    assert len(set(shapes)) == len(shapes)


def test_an_overlay_has_the_outlined_photo_and_beside_it_words_that_can_be_read(reader):
    picture = render([*line("PHỞ ĐẶC BIỆT", 300, 100, 64), Text("Nguyễn", 300, 400, 72, 25)], (600, 640))
    drawn = np.asarray(draw(picture.page(), Image.new("RGB", (600, 640), "yellow")))
    assert drawn.shape == (640, 1200, 3)
    x, y = np.mean(picture.words[0].polygon[:2], 0).astype(int)
    assert (drawn[y, x].tolist(), drawn[y + 20, x].tolist()) == ([0, 230, 120], [255, 255, 0])
    assert reader.read(drawn[:, 600:]).text == "PHỞ ĐẶC BIỆT\nNguyễn"


def test_a_page_draws_itself_in_a_notebook(tmp_path):
    path = tmp_path / "red.png"
    Image.new("RGB", SIGN.image.size, "red").save(path)
    shown = Image.open(io.BytesIO(SIGN.page(str(path))._repr_jpeg_()))
    assert shown.size == (480, 640)
    assert np.allclose(shown.getpixel((5, 5)), (255, 0, 0), atol=3)
    Image.new("RGB", (50, 50), "red").save(path)  # no longer the picture that was read
    assert np.allclose(Image.open(io.BytesIO(SIGN.page(str(path))._repr_jpeg_())).getpixel((5, 5)), 245, atol=3)
