import numpy as np
import pytest

from pictures import line, render
from signspot import BadOptionError, Options
from signspot.geometry.table import Table
from signspot.recognition.spelling import restricted

SIGN = render([*line("PHỞ BÒ 45.000đ", 400, 100), *line("Tel 0903 111 222", 400, 350)], (800, 480))
DIGITS = "0123456789"


@pytest.mark.parametrize("turns", [0, 1])
def test_a_region_is_read_alone_and_its_words_keep_the_pages_pixels(reader, turns):
    picture, region = (
        np.ascontiguousarray(np.rot90(SIGN.array, turns)),
        [(100, 280, 9000, 420), (280, 60, 420, 720)][turns],
    )
    part, whole = reader.with_options(Options(region=region)).read(picture), reader.read(picture)
    assert (part.text, part.width, part.height) == ("Tel 0903 111 222", whole.width, whole.height)
    np.testing.assert_allclose([word.box for word in part.words], [word.box for word in whole.words[3:]], atol=10)


@pytest.mark.parametrize("crops", [False, True])
def test_a_region_that_misses_the_page_has_no_words(reader, crops):
    assert reader.with_options(Options(crops=crops, region=(800, 0, 900, 480))).read(SIGN.array).words == ()


def test_only_the_chosen_letters_are_written(reader):
    assert reader.with_options(Options(letters=DIGITS)).read(SIGN.array).text == "45000\n0903 111 222"
    assert reader.options == Options()


def test_a_letter_that_may_well_be_a_digit_becomes_one():
    words = Table(picture=np.zeros(1, int), options=np.array([["1O5", "105"]], object), seen=np.log([[0.9, 0.1]]))
    assert restricted(words.with_columns(on_line=np.zeros((1, 2))), DIGITS).options.tolist() == [["105", "15"]]


@pytest.mark.parametrize(
    "options",
    [Options(region=(1, 2, 3)), Options(region=(50, 0, 20, 9)), Options(region=(-1, 0, 5, 5)), Options(letters="Ж")],
)
def test_a_region_or_letters_that_cannot_be_are_refused(reader, options):
    with pytest.raises(BadOptionError, match=r"region is|cannot write"):
        reader.with_options(options)
