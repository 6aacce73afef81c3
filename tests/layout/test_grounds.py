"""What the boards' colours and edges decide."""

import pytest
from PIL import Image, ImageDraw

from layout.typesetting import blocks_of, laid_out, put, stack, table

LEFT, RIGHT = ["CƠM TẤM BA ANH", "Mở cửa cả ngày"], ["GIẶT ỦI CÔ TƯ", "Giao tận nơi"]


def boards(*rectangles):
    image = Image.new("RGB", (1000, 400), "grey")
    for *box, colour in rectangles:
        ImageDraw.Draw(image).rectangle(box, colour)
    return image


@pytest.mark.parametrize(("wall", "colour"), [(0, "navy"), (10, "maroon")])
@pytest.mark.parametrize("rows", [1, 2])
def test_two_shops_whose_names_nearly_touch_are_two_blocks(wall, colour, rows):
    texts = stack(LEFT[:rows], 489, 100, 50, size=36, align=1) + stack(RIGHT[:rows], 511, 100, 50, size=36)
    image = boards((50, 50, 500 - wall / 2, 200, "maroon"), (500 + wall / 2, 50, 950, 200, colour))
    assert blocks_of(laid_out(texts, image=image)) == [LEFT[:rows], RIGHT[:rows]]
    assert len(laid_out(texts, image=boards((50, 50, 950, 200, "maroon"))).lines) == rows


def test_boards_above_one_another_are_two_blocks():
    texts = stack(LEFT + RIGHT, 500, 100, 50, size=30, align=0.5)
    image = boards((50, 50, 950, 175, "maroon"), (50, 176, 950, 300, "navy"))
    assert blocks_of(laid_out(texts, image=image)) == [LEFT, RIGHT]


def test_a_sign_is_one_block_whatever_the_sizes_of_its_lines():
    texts = put(LEFT[0], 500, 80, 70, 0.5) + put(LEFT[1], 500, 190, 30, 0.5) + put("Số 9 Bến Xe", 60, 235)
    texts += put("Wifi miễn phí", 940, 235, align=1)
    page = laid_out(texts, image=boards((20, 20, 980, 300, "gold")))
    assert blocks_of(page) == [[*LEFT, "Số 9 Bến Xe\tWifi miễn phí"]]


def test_prices_on_a_strip_of_another_colour_stay_with_their_dishes():
    rows = ["Bánh cuốn\t25k", "Bún mọc\t35k", "Trà nóng\t5k"]
    image = boards((0, 0, 400, 400, "white"), (400, 0, 600, 400, "red"))
    assert blocks_of(laid_out(table(rows, [50, 450], 100), image=image)) == [rows]


def test_a_line_across_a_gradient_stays_whole():
    image = Image.linear_gradient("L").rotate(90).resize((500, 400)).convert("RGB")
    assert laid_out(put(LEFT[0], 20, 100, 48), image=image).text == LEFT[0]
