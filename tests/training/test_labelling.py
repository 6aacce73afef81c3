from pathlib import Path

import numpy as np

from pictures import line, render
from signspot_client import Word
from signspot_training.datasets import Label, Scene
from signspot_training.datasets.word_gaps import split_line
from signspot_training.labelling import relabel


def box(left, right, top=0, bottom=20):
    return np.float32([[left, top], [right, top], [right, bottom], [left, bottom]])


def test_a_labelled_line_is_cut_at_its_spaces_or_else_ignored():
    picture = render(line("Total 2 x 14.50", 300, 50), (600, 100))
    corners = np.concatenate([word.polygon for word in picture.words])
    (left, top), (right, bottom) = corners.min(0) - 3, corners.max(0) + 3
    words = split_line(picture.array, Label(box(left, right, top, bottom), "Total 2 x 14.50"))
    assert [word.text for word in words] == ["Total", "2", "x", "14.50"]
    for word, drawn in zip(words, picture.words, strict=True):
        assert abs(word.points[:, 0].mean() - np.mean(drawn.polygon, 0)[0]) < 4
    (unmatched,) = split_line(picture.array, Label(box(left, right, top, bottom), "T otal2x14.50"))
    assert unmatched.ignored


def test_the_readers_words_join_the_given_labels():
    given = [Label(box(0, 50), "kept"), Label(box(100, 150), ""), Label(box(200, 250), ""), Label(box(300, 400), "")]
    read = [(0, "rival", 0.99), (100, "sure", 0.95), (300, "half", 0.6), (500, "doubt", 0.1)]
    words = [Word(text, confidence, box(left, left + 50)) for left, text, confidence in read]
    labels = relabel(Scene(Path("a.png"), given), np.zeros((20, 600, 3), np.uint8), words).words
    assert sorted((*label.points[:2, 0], label.text, label.ignored) for label in labels) == [
        (0, 50, "kept", False),
        (100, 150, "sure", False),
        (200, 250, "", False),
        (300, 350, "", False),
        (300, 400, "", True),
        (500, 550, "", True),
    ]
