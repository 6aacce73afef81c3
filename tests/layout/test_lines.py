import numpy as np
import pytest
import shapely

from layout.typesetting import page_of
from pictures import Text, arc, contours_of, line
from signspot.geometry.contours import from_box, from_edges, no_contours
from signspot.layout.lines import chain


def lines_of(texts):
    texts = [texts[index] for index in np.random.default_rng(0).permutation(len(texts))]
    return [found.text for found in page_of([text.text for text in texts], contours_of(texts)).lines]


def group_lines(contours):
    page = page_of([f"word{index}" for index in range(len(contours))], contours)
    return [[int(word[4:]) for word in found.text.split()] for found in page.lines]


def test_chains_stay_within_their_picture_and_bridge_the_space_asked_for():
    contours = np.stack([from_box(left, 0, left + 40, 20) for left in (50, 0, 130, 100)])
    pictures = np.array([1, 1, 1, 0])
    assert [part.tolist() for part in chain(pictures, contours)] == [[3, 1, 0, 2], [0, 1, 3]]
    assert [part.tolist() for part in chain(pictures, contours, 2.5)] == [[3, 1, 0, 2], [0, 1]]
    assert [part.tolist() for part in chain(pictures[:0], contours[:0])] == [[], []]


def sign(rows, x, y, size=30):
    return [text for row, words in enumerate(rows) for text in line(words, x, y + row * 1.4 * size, size)]


def turned(texts, angle):
    points = [complex(text.x, text.y) * np.exp(-1j * np.radians(angle)) for text in texts]
    return [Text(t.text, p.real, p.imag, t.size, t.angle + angle) for t, p in zip(texts, points, strict=True)]


LEFT = ["Phở bò gia truyền", "ngon ngắn an cơm", "mở cửa 6 giờ sáng"]
RIGHT = ["Tiệm vàng Kim Anh", "mua bán trao đổi", "uy tín lâu năm"]


def test_no_words_and_one_word():
    assert group_lines(no_contours()) == []
    assert lines_of([Text("Phở", 0, 0)]) == ["Phở"]


@pytest.mark.parametrize("angle", [0, 8, -25, 90, -90])
def test_a_sign_is_read_along_its_slant(angle):
    assert lines_of(turned(sign(LEFT, 0, 0), angle)) == LEFT


@pytest.mark.parametrize("drop", [0, 20, -20])
def test_signs_side_by_side_are_read_one_after_the_other(drop):
    assert lines_of(sign(LEFT, 200, 100) + sign(RIGHT, 560, 100 + drop)) == LEFT + RIGHT


def test_a_higher_sign_comes_before_a_lower_one_to_its_left():
    assert lines_of(sign(LEFT, 200, 500) + sign(RIGHT, 700, 100)) == RIGHT + LEFT


@pytest.mark.parametrize("angle", [0, 10])
def test_columns_between_a_heading_and_a_footer(angle):
    heading, footer = "THỰC ĐƠN CỦA NHÀ HÀNG HÔM NAY", "Cảm ơn quý khách và hẹn gặp lại lần sau"
    page = line(heading, 380, 50, 36) + line(footer, 380, 400, 30)
    page += sign(LEFT, 200, 100) + sign(LEFT[:2], 200, 300) + sign(RIGHT, 560, 100) + sign(RIGHT[:2], 560, 300)
    assert lines_of(turned(page, angle)) == [heading, *LEFT, *LEFT[:2], *RIGHT, *RIGHT[:2], footer]


def test_a_hole_in_a_line_does_not_make_columns():
    texts = line("theo quyết định", 300, 0, 30) + line("của ủy ban nhân dân quận", 230, 84, 30)
    texts += [Text("số", 70, 42, 30), *line("ngày mai", 340, 42, 30)]
    assert lines_of(texts) == ["theo quyết định", "số", "ngày mai", "của ủy ban nhân dân quận"]


def test_a_round_stamp():
    stamp = arc("CÔNG TY CỔ PHẦN SỮA", 0, 0, 170, 36) + line("VIỆT NAM", 0, 0, 36) + arc("Quận Ba Đình", 0, 0, -170, 36)
    assert lines_of(stamp) == ["CÔNG TY CỔ PHẦN SỮA", "VIỆT NAM", "Quận Ba Đình"]


def test_words_all_round_a_circle_make_one_line():
    ring = [Text("vòng", 130 * np.sin(a), -130 * np.cos(a), 30, -np.degrees(a)) for a in np.arange(10) * np.pi / 5]
    (found,) = group_lines(contours_of(ring))
    assert found == np.roll(np.arange(10), -found[0]).tolist()


def test_bent_words_follow_one_another():
    def bent(start, end):
        turn = np.radians(np.linspace(start, end, 16))
        outward = np.stack([np.sin(turn), -np.cos(turn)], 1)
        return from_edges(200 * outward, 160 * outward)

    assert group_lines(np.stack([bent(4, 100), bent(-100, -4)])) == [[1, 0]]


def test_small_print_beside_a_large_word_is_a_line_of_its_own():
    texts = [Text("PHỞ", 100, 100, 100), *line("bò gà", 260, 100, 24)]
    assert lines_of(texts) == ["PHỞ", "bò gà"]


def test_a_vertical_sign_beside_level_ones():
    assert lines_of(line("KHÁCH SẠN", 20, 140, 30, 90) + sign(LEFT, 200, 100)) == ["KHÁCH SẠN", *LEFT]


def test_five_thousand_words():
    boxes = [from_box(x * 50, y * 24, x * 50 + 42, y * 24 + 16) for y in range(200) for x in range(25)]
    assert group_lines(np.stack(boxes)) == np.arange(5000).reshape(200, 25).tolist()


@pytest.mark.parametrize("seed", range(10))
def test_every_word_is_in_one_line_whatever_its_shape(seed):
    random = np.random.default_rng(seed)
    contours = (random.uniform(0, 99, (40, 1, 2)) + random.normal(0, 9, (40, 32, 2))).astype(np.float32)
    contours[:5] = contours[:5, :1]
    contours[5:8] = contours[8]
    assert sorted(index for found in group_lines(contours) for index in found) == list(range(40))


@pytest.mark.parametrize(
    "contours",
    [
        contours_of(arc("CÔNG TY CỔ PHẦN SỮA", 0, 0, 170, 36)),
        np.stack([from_box(0, 0, 100, 30), from_box(90, 2, 200, 30)]),
        from_box(0, 0, 100, 30)[None],
    ],
)
def test_a_lines_polygon_hugs_its_words(contours):
    contours = contours + 300
    (found,) = page_of(["word"] * len(contours), contours).lines
    outline, words = shapely.Polygon(found.polygon), shapely.union_all(shapely.polygons(contours))
    assert outline.is_valid
    assert outline.intersection(words).area > 0.98 * words.area
    assert outline.area < 1.3 * words.area
