"""What reading whole lines promises, through the shipped weights with default settings."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from pictures import Text, contours_of, line, render
from signspot.geometry.contours import bounds
from signspot.geometry.pictures import HostPictures
from signspot.geometry.table import Table
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights
from signspot.outputs.fonts import font
from signspot.recognition.alphabet import BLANK, LETTERS, Alphabet
from signspot.recognition.decoding import KINDS
from signspot.recognition.line_words import _words
from signspot.spotting.row_ink import ink_on_rows


def printed(*lines):
    return render([word for row, text in enumerate(lines) for word in line(text, 450, 60 + 60 * row, 32)], (900, 300))


@pytest.mark.parametrize(
    "text",
    [
        "ĐT: 0912 444 555 - 0283 777 888",
        "Salt & pepper + oil = 5 % more",
        "Take a bus or a train to gate B today",
        "Tickets cost €18.50 or £16 each",
        "Bake at 200°C for “twenty” minutes",
        "Grüße aus Zürich und München",
        "Cà phê số 7 của Việt Nam",
    ],
)
def test_every_digit_symbol_and_capital_of_a_line_is_given(reader, text):
    assert reader.read(printed("Opening hours and prices", text).array).text.splitlines()[1:] == [text]


def test_a_table_keeps_its_lone_digits(reader):
    rows = [("Apples", "4", "8"), ("Oranges", "2", "5"), ("Lemons", "7", "3"), ("Melons", "6", "9")]
    cells = [Text(cell, 110 + 220 * x, 50 + 48 * y, 26) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    assert reader.read(render(cells, (660, 260)).array).text == "\n".join(map("\t".join, rows))


def test_words_that_touch_leaders_are_read_without_them(reader):
    image, rows = Image.new("RGB", (640, 220), "white"), [("Foreword", "12"), ("The journey", "47"), ("Notes", "135")]
    for row, (title, number) in enumerate(rows):
        dots = "." * int((560 - font(28).getlength(title + number)) / font(28).getlength("."))
        ImageDraw.Draw(image).text((40, 30 + 54 * row), f"{title}{dots} {number}", "black", font(28))
    assert reader.read(image).text.split() == " ".join(map(" ".join, rows)).split()


def test_mirrored_text_is_not_given_with_confidence(reader):
    image = printed("Fresh bread every morning", "Please keep the door closed").image
    assert min(word.confidence for word in reader.read(image).words) > 0.5
    assert max((word.confidence for word in reader.read(ImageOps.mirror(image)).words), default=0) < 0.5


def test_ink_is_sought_along_a_row_as_far_as_its_board():
    board = Image.new("RGB", (900, 200), "navy")
    board.paste("white", (0, 0, 600, 200))
    word, digit = Text("Lemons", 100, 60, 30), Text("7", 450, 60, 30)
    picture = render([word, digit, Text("8", 450, 150, 30), Text("9", 800, 60, 30, colour="white")], background=board)
    found = ink_on_rows(HostPictures([picture.array]), Table(picture=np.zeros(1, int), contour=contours_of([word])))
    far = bounds(found.contour)[bounds(found.contour)[:, 0] > 200]
    np.testing.assert_allclose(far, bounds(contours_of([digit])), atol=12)


@pytest.mark.parametrize(("chance", "count"), [(0.3, 2), (0.05, 1)])
def test_a_space_counts_though_no_one_step_is_sure_of_it(chance, count):
    alphabet = Alphabet()
    a, space, b = alphabet.encode("a b")
    steps = np.full((1, 6, alphabet.class_count), 1e-9, np.float32)
    steps[0, 0, a] = steps[0, 5, b] = 1
    steps[0, 1:5, space], steps[0, 1:5, BLANK] = chance, 1 - chance
    assert len(_words(np.log(steps), KINDS["ctc"](LETTERS))[0]) == count


def test_a_strip_reads_the_same_alone_and_in_company():
    photo = np.asarray(Image.open(Path(__file__).parents[2] / "docs/sample.jpg"))
    strips = np.stack([photo[top : top + 48, :240] for top in range(0, 400, 10)])
    networks = OnnxNetworks(Weights.open())
    (together,) = networks.run_all("line", [{"crops": strips}])
    alone = networks.run_all("line", [{"crops": strip[None]} for strip in strips])
    np.testing.assert_array_equal(together["log_probs"], np.concatenate([each["log_probs"] for each in alone]))
