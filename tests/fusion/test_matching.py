import unicodedata

import pytest

from signspot import BadOptionError
from signspot.fusion.entries import Entry
from signspot.fusion.matching import match
from signspot.images.formats import SUFFIXES


def matched(*members):
    groups = match([[Entry(name, ()) for name in names] for names in members], SUFFIXES)
    return [[entry.source for entry in group.values()] for group in groups]


def test_names_match_whatever_their_folders_and_suffixes():
    decomposed = unicodedata.normalize("NFD", "C:\\ảnh\\phở.JPG")
    assert matched(["x/phở.jpg", "x/v1.2.png"], ["v1.2", decomposed]) == [
        ["x/phở.jpg", decomposed],
        ["x/v1.2.png", "v1.2"],
    ]


def test_images_of_one_name_are_told_apart_by_the_rest_of_the_path():
    assert matched(["p/a/1.jpg", "p/b/1.jpg"], ["b/1", "a/1"]) == [["p/a/1.jpg", "a/1"], ["p/b/1.jpg", "b/1"]]
    assert matched(["1.jpg", "1.png"], ["1.png"]) == [["1.jpg"], ["1.png", "1.png"]]
    assert matched(["1.jpg", "a/1.jpg"], ["a/1.jpg", "1.jpg"]) == [["1.jpg"] * 2, ["a/1.jpg"] * 2]


@pytest.mark.parametrize("members", [(["a/1.jpg", "b/1.jpg"], ["1"]), (["1.jpg", "1.png"], ["1"]), (["1.jpg"] * 2,)])
def test_an_ambiguous_name_is_refused(members):
    with pytest.raises(BadOptionError, match="cannot tell"):
        matched(*members)
