import json
import shutil

import numpy as np
import pytest

from pictures import Text, line, render
from signspot import Word
from signspot.cli.main import main
from signspot.networks.weights import SHIPPED
from signspot_training.datasets import Label
from signspot_training.evaluation.fit_judges import logistic_regression
from signspot_training.evaluation.metrics import Tally, calibration_error


def square(x):
    return ((x, 0), (x + 10, 0), (x + 10, 10), (x, 10))


def label(text, x, ignored=False):
    return Label(np.float32(square(x)), text, ignored)


def evaluate(capsys, *arguments):
    assert main(["evaluate", *map(str, arguments)]) == 0
    return capsys.readouterr().out


@pytest.fixture
def scenes(tmp_path):
    picture = render([*line("PHỞ BÒ", 320, 100), *line("Lotus", 320, 300)])
    picture.save(tmp_path / "images/a.png")
    rows = [
        ",".join([*(str(round(value)) for point in word.polygon for value in point), word.text])
        for word in picture.words
    ]
    (tmp_path / "gt").mkdir()
    (tmp_path / "gt/a.txt").write_text("\n".join([*rows, "0,0,20,0,20,20,0,20,missed"]), "utf-8")
    return tmp_path


def test_scene_figures():
    tally = Tally()
    labels = [label("PHỞ", 0), label("Bò", 20), label("missed", 40), label("", 60, ignored=True)]
    words = [("phơ\u0309!", 1), ("BO", 20), ("noise", 61), ("PHỞ", 0), ("missed", 44)]
    verdicts = tally.add_scene(labels, [Word(text, 0.5, square(x)) for text, x in words])
    figures = tally.figures()
    assert verdicts == [True, False, None, False, False]
    assert (figures["det_p"], figures["det_r"], figures["det_f"]) == (50, 66.7, 57.1)
    assert (figures["e2e_f"], figures["word_f"], figures["char_acc"]) == (28.6, 57.1, 50)


def test_labels_without_text_give_only_detection_figures():
    tally = Tally()
    tally.add_scene([label("", 0)], [Word("any", 1, square(0))])
    assert tally.figures() == {"images": 1, "det_p": 100, "det_r": 100, "det_f": 100}


def test_a_transcript_is_a_multiset_without_contact_details():
    tally = Tally()
    tally.add_transcript(
        ["NHÀ", "NHÀ", "HÀNG"], [Word(text, 1, ()) for text in ("nhà hàng", "HÀNG", "0903123456", "a@b.vn")]
    )
    assert tally.figures()["word_f"] == 66.7


def test_crop_figures_count_a_missed_word_as_wrong():
    tally = Tally()
    for truth, texts in [("Việt", ["VIỆT"]), ("Nam", []), ("hàng", ["hang"]), ("a", ["xyz"])]:
        tally.add_crop(truth, [Word(text, 1, ()) for text in texts])
    assert (tally.figures()["word_acc"], tally.figures()["char_acc"]) == (25, 43.8)


def words_of(text):
    return [Word(part, 0.5, ()) for part in text.split()]


def test_symbols_that_stand_alone_count_in_no_polygon_figure():
    tally = Tally()
    words = [Word("A", 1, square(0)), Word("7", 1, square(20)), Word("&", 1, square(40))]
    assert tally.add_scene([label("A", 0), label("-", 20), label("•", 60)], words) == [True, None, None]
    assert tally.figures()["det_f"] == tally.figures()["e2e_f"] == 100


def test_a_page_is_scored_as_printed_and_in_order():
    tally = Tally()
    tally.add_page(["Phở  bò", "45.000đ"], words_of("Phơ\u0309 bò 45.000đ"))
    verdicts = tally.add_page(["Số 1 - 0903111222"], words_of("SỐ 1 1 + 0903111222"))
    figures = tally.figures()
    assert (figures["all_right"], figures["cer"], figures["exact_f"]) == (1, round(100 * 4 / 31, 2), 66.7)
    assert verdicts == [True, True, False, False, True]


def test_words_in_the_wrong_order_are_right_but_their_page_is_not():
    tally = Tally()
    assert tally.add_page(["ab cd"], words_of("cd ab")) == [True, True]
    assert (tally.figures()["exact_f"], tally.figures()["cer"], tally.figures()["all_right"]) == (100, 80, 0)


def test_a_dish_is_priced_if_the_next_number_is_its_price():
    tally = Tally()
    dishes = [("PHỞ BÒ", 45000), ("TRÀ ĐÁ", 5000), ("BIA", 12000), ("CƠM", 30000), ("CHÈ", 9000)]
    tally.add_menu(dishes, words_of("Phởbò (tô) 45.000đ Trà đá 5k Bia Cơm 120 30"))
    assert tally.figures() == {"images": 1, "dish_read": 80, "dish_priced": 40}


@pytest.mark.parametrize(("labels", "cer"), [(["TOTAL 9"], 0), (["Total 9"], 14.29)])
def test_labels_all_in_capitals_do_not_judge_case_and_a_peer_may_give_only_lines(tmp_path, capsys, labels, cer):
    (tmp_path / "lines.json").write_text(json.dumps({"a.png": labels}))
    (tmp_path / "peer.jsonl").write_text(json.dumps({"source": "a.png", "lines": [{"text": "total"}, {"text": "9"}]}))
    assert json.loads(evaluate(capsys, tmp_path, "--results", tmp_path / "peer.jsonl"))["cer"] == cer


def test_a_malformed_list_of_dishes_is_refused_by_name(tmp_path, capsys):
    (tmp_path / "dishes.json").write_text('{"a.png": [["PHỞ"]]}', "utf-8")
    assert main(["evaluate", str(tmp_path)]) == 2
    assert "dishes.json: " in capsys.readouterr().err


def test_calibration_error():
    confidences, right = np.array([0.9] * 10 + [0.2] * 10), np.array([1] * 9 + [0] + [1] * 6 + [0] * 4)
    assert calibration_error(confidences, right) == pytest.approx(0.2)


def test_logistic_regression_recovers_its_coefficients():
    draws = np.random.default_rng(0)
    table = draws.normal(size=(20000, 2))
    outcomes = draws.random(20000) < 1 / (1 + np.exp(-table @ [1.5, -0.5]))
    np.testing.assert_allclose(logistic_regression(table, outcomes), [1.5, -0.5], atol=0.06)


def test_reading_a_split_and_scoring_its_results_agree(scenes, capsys, signspot):
    figures = json.loads(evaluate(capsys, scenes))
    assert (figures["det_p"], figures["det_r"], figures["e2e_f"], figures["char_acc"]) == (100, 75, 85.7, 75)
    (scenes / "results.jsonl").write_text(signspot("read", "images", "--format", "jsonl").stdout, "utf-8")
    signspot("convert", "results.jsonl", "-o", "results.db")
    for name in ("results.jsonl", "results.db"):
        assert json.loads(evaluate(capsys, scenes, "--results", scenes / name)) == figures


def test_results_for_another_split_are_refused_by_line(scenes, capsys):
    (scenes / "results.jsonl").write_text('\n{"source": "b.png", "words": []}\n')
    assert main(["evaluate", str(scenes), "--results", str(scenes / "results.jsonl")]) == 2
    assert "results.jsonl, line 2: b.png is not in the split" in capsys.readouterr().err


def test_a_folder_of_crops(tmp_path, capsys):
    for name, text in [("1.png", "Việt"), ("2.png", "Nam")]:
        render([Text(text, 70, 34)], (140, 68)).save(tmp_path / name)
    (tmp_path / "labels.tsv").write_text("1.png\tViệt\n2.png\tNăm\n", "utf-8")
    assert json.loads(evaluate(capsys, tmp_path))["word_acc"] == 50


def test_the_ablation_table_has_each_pair_and_each_fusion(scenes, capsys):
    rows = {
        row.split(" | ")[0][2:]: row.split(" | ")[1:3] for row in evaluate(capsys, scenes, "--ablation").splitlines()
    }
    for title in (
        "ctnet + svtr",
        "db + abinet",
        "paper's rule: ctnet + abinet, db + svtr",
        "default, no early stop",
        "default",
    ):
        assert rows[title] == ["85.7", "85.7"]


def test_fitting_on_words_that_are_all_right_raises_their_confidence(tmp_path, capsys):
    picture = render(
        [word for row in range(24) for word in line("nhà hàng 15 " * 3, 400, 40 + 44 * row, 26)], (800, 1100)
    )
    picture.save(tmp_path / "images/page.png")
    (tmp_path / "words.json").write_text(json.dumps({"page.png": picture.texts}))
    weights = shutil.copytree(SHIPPED, tmp_path / "weights")
    before = json.loads(evaluate(capsys, tmp_path, "--weights", weights))
    evaluate(capsys, tmp_path, "--weights", weights, "--fit")
    after = json.loads(evaluate(capsys, tmp_path, "--weights", weights))
    assert after["word_f"] == before["word_f"] > 98
    assert after["calibration_error"] < before["calibration_error"] / 2
