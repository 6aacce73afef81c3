import json

import pytest
import shapely

from pictures import line, render
from signspot import export
from signspot.cli.main import main
from street import MARKET, exif_of

MENU = render(
    [
        *line("PHỞ BÒ GIA TRUYỀN", 400, 80, 64),
        *line("Open daily", 400, 200, 56),
        *line("Cà phê sữa đá", 400, 330, 52, 6),
    ],
    (800, 440),
)
# What RapidOCR 3.10.0 (PP-OCRv6 small) gave for MENU, by `RapidOCR()("menu.png").to_json()`.
RAPIDOCR = [
    {"box": [[29.0, 19.0], [767.0, 15.0], [767.0, 124.0], [30.0, 128.0]], "txt": "PH Bò GIA TRUYÊN", "score": 0.95397},
    {"box": [[236.0, 162.0], [564.0, 165.0], [564.0, 248.0], [236.0, 245.0]], "txt": "Open daily", "score": 0.99993},
    {"box": [[189.0, 307.0], [606.0, 269.0], [614.0, 354.0], [196.0, 392.0]], "txt": "Cà phê sa đá", "score": 0.99724},
]
BOX = [[10, 10], [110, 10], [110, 40], [10, 40]]
ROW = "10,10,110,10,110,40,10,40"


@pytest.fixture
def fuse(capfd):
    def fuse(*arguments):
        status = main(["fuse", *arguments])
        out, err = capfd.readouterr()
        return status, [json.loads(row) for row in out.splitlines()], err

    return fuse


def texts(page):
    return [found["text"] for found in page["lines"]]


def iou(a, b):
    a, b = shapely.Polygon(a), shapely.Polygon(b)
    return (a & b).area / (a | b).area


def test_rapidocrs_lines_are_cut_into_words_that_lie_on_the_true_ones(write, fuse):
    write("menu.json", RAPIDOCR)
    _, (page,), _ = fuse("menu.json")
    assert texts(page) == [region["txt"] for region in RAPIDOCR]
    for word, true in zip(page["words"][4:], MENU.words[4:], strict=True):
        assert shapely.Polygon(word["polygon"]).contains(shapely.Polygon(true.polygon).centroid)


@pytest.mark.parametrize("missed", range(10))
def test_a_lines_word_fills_the_gap_between_another_members_words(write, fuse, missed):
    ours = render(MENU.placed[:missed] + MENU.placed[missed + 1 :], (800, 440))
    write("ours.jsonl", export(ours.page("menu.png"), "jsonl"))
    write("menu.json", RAPIDOCR)
    _, (page,), _ = fuse("ours.jsonl", "menu.json")
    expected, theirs = MENU.texts, " ".join(region["txt"] for region in RAPIDOCR).split()
    expected[missed] = theirs[missed]
    assert [word["text"] for word in page["words"]] == expected


@pytest.mark.parametrize("members", [("ours.jsonl", "rapid"), ("rapid", "ours.jsonl")])
def test_rapidocr_supplies_the_line_that_the_other_member_missed(write, fuse, members):
    ours = render([text for text in MENU.placed if text.text not in ("Open", "daily")], (800, 440))
    write("ours.jsonl", export(ours.page("photos/menu.png"), "jsonl"))
    write("rapid/menu.json", RAPIDOCR)
    status, (page,), err = fuse(*members)
    assert (status, err, page["source"], page["width"], page["height"]) == (0, "", "photos/menu.png", 800, 440)
    assert texts(page) == ["PHỞ BÒ GIA TRUYỀN", "Open daily", "Cà phê sữa đá"]


def test_a_real_reading_and_rapidocrs_double_no_word(write, fuse, reader, tmp_path):
    write("ours.jsonl", export(reader.read(MENU.save(tmp_path / "menu.png")), "jsonl"))
    write("menu.json", RAPIDOCR)
    _, (page,), _ = fuse("ours.jsonl", "menu.json")
    assert [len(found["words"]) for found in page["lines"]] == [4, 2, 4]
    assert texts(page)[1] == "Open daily"


def test_two_members_outvote_a_surer_one(write, fuse):
    for member, reading in enumerate(["0.6,PHỞ", "0.6,PHỞ", "0.9,PHỐ"]):
        write(f"{member}/res_a.txt", f"{ROW},{reading}")
    assert texts(fuse("0", "1", "2")[1][0]) == ["PHỞ"]


def test_an_overconfident_member_can_be_trusted_less(write, fuse):
    write("careful/a.txt", f"{ROW},0.8,PHỞ")
    write("brash/a.txt", f"{ROW},0.99,PH")
    assert texts(fuse("careful", "brash")[1][0]) == ["PH"]
    assert texts(fuse("careful", "brash", "--trust", "1,0.5")[1][0]) == ["PHỞ"]
    assert fuse("careful", "brash", "--trust", "1")[0] == 2


def test_the_papers_rule_keeps_the_intersection_and_the_surer_text(write, fuse):
    write("east/res_a.txt", f"{ROW},0.6,PHO")
    write("sast/res_a.txt", "20,10,120,10,120,40,20,40,0.9,PHỞ")
    _, (page,), _ = fuse("east", "sast", "--fusion", "paper")
    (word,) = page["words"]
    assert (word["text"], iou(word["polygon"], [(20, 10), (110, 10), (110, 40), (20, 40)])) == ("PHỞ", 1)


def test_degenerate_regions_are_fused_like_any_other(write, fuse):
    write("east/a.txt", "5,5,5,5,5,5,5,5,a dot\n0,0,90,30,90,0,0,30,bow tie\n0,50,90,50,40,50,a line")
    write("sast/a.txt", f"{ROW},PHỞ")
    status, (page,), _ = fuse("east", "sast")
    assert status == 0
    assert {"dot", "line"} <= {word["text"] for word in page["words"]}


def test_an_image_that_one_member_lacks_is_kept_and_mentioned(write, fuse):
    for name in ("east/a.txt", "east/b.txt", "sast/a.txt"):
        write(name, f"{ROW},PHỞ")
    status, pages, err = fuse("east", "sast")
    assert (status, [(page["source"], texts(page)) for page in pages]) == (0, [("a", ["PHỞ"]), ("b", ["PHỞ"])])
    assert err == "signspot: sast lacks 1 of the 2 images, such as b\n"


def test_members_with_no_image_in_common_are_refused(write, fuse):
    write("east.txt", f"{ROW},PHỞ")
    write("sast.txt", f"{ROW},PHỞ")
    status, pages, err = fuse("east.txt", "sast.txt")
    assert (status, pages) == (2, [])
    assert "no image in common" in err


def test_the_images_give_paths_and_sizes(write, fuse, tmp_path):
    MENU.save(tmp_path / "photos/menu.png")
    write("east/res_menu.txt", f"{ROW},PHỞ")
    _, (page,), _ = fuse("east", "--images", "photos", "--draw", "drawn")
    assert (page["source"], page["width"], page["height"]) == ("photos/menu.png", 800, 440)
    assert (tmp_path / "drawn/menu.png.overlay.jpg").is_file()


def test_a_page_gets_its_images_position_if_no_member_has_one(write, capfd):
    write("photos/menu.jpg", MENU.encode("JPEG", exif=exif_of()))
    write("member/menu.txt", f"{ROW},PHỞ")
    assert main(["fuse", "member", "--images", "photos"]) == 0
    assert json.loads(capfd.readouterr().out)["location"] == MARKET.to_dict()
