import unicodedata

import numpy as np
import pytest

from sign_files import SIGN
from signspot import BadOptionError, export
from signspot.fusion.entries import Entry
from signspot.fusion.member_files import read_member

BOX = [[10, 10], [110, 10], [110, 40], [10, 40]]
ROW = "10,10,110,10,110,40,10,40"


@pytest.mark.parametrize(
    ("name", "content", "source", "confidence"),
    [
        ("res_a.txt", f"{ROW},PHỞ\n", "a", 0.5),
        ("gt_a.txt", f"\ufeff{ROW},PHỞ\r\n\r\n1,1,5,1,5,5,1,5,###\r\n", "a", 0.5),
        ("a.txt", f"{ROW.replace(',', ', ')}, 0.75, {unicodedata.normalize('NFD', 'PHỞ')} ", "a", 0.75),
        ("a.txt", f"{ROW},####PHỞ", "a", 0.5),
        ("a.txt", '10, 10, 110, 40, "PHỞ"', "a", 0.5),
        ("system_results.txt", f'a.jpg\t[{{"transcription": "PHỞ", "points": {BOX}}}]\n', "a.jpg", 0.5),
        (
            "a_res.json",
            {
                "input_path": "x/a.jpg",
                "page_index": None,
                "rec_texts": ["PHỞ"],
                "rec_scores": [0.75],
                "rec_polys": [BOX],
            },
            "x/a.jpg",
            0.75,
        ),
        ("a.json", [[[BOX, ["PHỞ", 0.75]]]], "a", 0.75),
        ("a.json", [[BOX, ["PHỞ", 0.75]]], "a", 0.75),
        ("a.jpg.json", [{"box": BOX, "txt": "PHỞ", "score": 0.75}], "a.jpg", 0.75),
    ],
)
def test_each_format_gives_the_same_word(write, name, content, source, confidence):
    (entry,) = read_member(write(name, content))
    (word,) = entry.words
    assert (entry.source, entry.page, word.text, word.confidence) == (source, 1, "PHỞ", confidence)
    assert np.array_equal(word.polygon, BOX)


@pytest.mark.parametrize("content", ["", "null", "[]", "[null]", "[[]]"])
def test_a_picture_without_text(write, content):
    assert read_member(write("a.json", content)) == [Entry("a", ())]


@pytest.mark.parametrize("text", ["2024", "45,000", "45,500đ", "1,200,000", "1,250,500", "so,", "007", ""])
@pytest.mark.parametrize("confidence", ["", "0.9,"])
def test_icdar_text_may_look_like_coordinates(write, text, confidence):
    (word,) = read_member(write("a.txt", f"{ROW},{confidence}{text}"))[0].words
    assert (word.text, len(word.polygon)) == (text, 4)


def test_icdar_polygons_may_have_any_number_of_points(write):
    (entry,) = read_member(write("a.txt", f"{ROW},5,25,five\n{ROW},5,30,5,20,0.5"))
    assert [(word.text, len(word.polygon)) for word in entry.words] == [("five", 5), ("0.5", 6)]


def test_our_paddle_labels_read_back(write):
    (entry,) = read_member(write("Label.txt", export(SIGN.page("menu.png"), "paddle")))
    assert [word.text for word in entry.words] == SIGN.texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{ROW},fine\nhello", "a.txt, line 2: expected x1,y1"),
        ('a.jpg\t[{"points": [[1, 2]], "transcription": "x"}]', "line 1: a polygon needs three points"),
        ('a.jpg\t[{"points', "line 1: Unterminated"),
        ('{"source": "a.jpg"}', "line 1: not a result.*the key 'words' is missing"),
        (f"{ROW},PHỞ,\n{ROW},BÒ,", "line 1: most texts end in a comma"),
        (f"{ROW},0.9,PHỞ\n{ROW},BÒ\n{ROW},GÀ", "line 2: it has no confidence"),
        ({"texts": []}, "the key 'rec_polys' is missing"),
        ([{"box": BOX, "txt": "x", "score": 95}], "from 0 to 1, not 95"),
    ],
)
def test_a_bad_file_is_named_with_its_line(write, content, message):
    with pytest.raises(BadOptionError, match=message):
        read_member(write("a.txt", content))


def readings(path):
    return [(word.confidence, word.text, len(word.polygon)) for entry in read_member(path) for word in entry.words]


@pytest.mark.parametrize("spelt", ["1", "0", "1e-05", "9.1E-01", "1.", "1.000", " 1"])
@pytest.mark.parametrize("text", ["BÒ", "1,200,000", "2024"])
@pytest.mark.parametrize("points", [ROW, f"{ROW},0,30,1,20"])
def test_a_confidence_may_be_spelt_in_any_way(write, spelt, text, points):
    count = points.count(",") // 2 + 1
    expected = [(0.91, "PHỞ", 4), (float(spelt), text, count)]
    assert readings(write("one/a.txt", f"{ROW},0.91,PHỞ\n{points},{spelt},{text}")) == expected
    write("two/a.txt", f"{ROW},0.91,PHỞ")
    assert readings(write("two/b.txt", f"{points},{spelt},{text}").parent) == expected


def test_every_confidence_may_be_1(write):
    assert readings(write("a.txt", f"{ROW},1,PHỞ\n{ROW},1,25")) == [(1, "PHỞ", 4), (1, "25", 4)]


def test_upright_boxes_may_have_confidences(write):
    assert readings(write("a.txt", "1,1,9,9,0.9,PHỞ\n1,1,9,9,0.8,25")) == [(0.9, "PHỞ", 4), (0.8, "25", 4)]


def test_a_sign_that_says_a_fraction_is_no_confidence_among_files_without_them(write):
    write("east/a.txt", f"{ROW},PHỞ\n{ROW},BÒ")
    assert readings(write("east/b.txt", f"{ROW},0.5").parent)[-1] == (0.5, "0.5", 4)


@pytest.mark.parametrize("bad", ["nan,BÒ", "BÒ", "1.02,BÒ", "-1,BÒ", "91,BÒ"])
def test_one_bad_confidence_is_refused_and_does_not_turn_the_others_into_text(write, bad):
    with pytest.raises(BadOptionError, match=r"line 3: .*confidence"):
        read_member(write("a.txt", f"{ROW},0.9,PHỞ\n{ROW},0.8,GÀ\n{ROW},{bad}"))


def test_percentages_are_refused(write):
    with pytest.raises(BadOptionError, match="from 0 to 1, not 91"):
        read_member(write("a.txt", f"{ROW},91,PHỞ\n{ROW},88.5,BÒ"))


def test_quotation_marks_stay_unless_they_shield_a_comma(write):
    found = readings(write("a.txt", f'{ROW},PHỞ\n{ROW},"Lotus"\n{ROW},"45,000"\n{ROW},####"a,b"'))
    assert [text for _, text, _ in found] == ["PHỞ", '"Lotus"', "45,000", '"a,b"']
