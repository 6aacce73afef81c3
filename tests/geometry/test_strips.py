import numpy as np
import shapely

from pictures import arc, contours_of, line
from signspot.geometry.contours import directions, from_box, heights, lengths, sections
from signspot.geometry.strips import MARGIN, strips


def covers(bands, words):
    whole = shapely.union_all(shapely.polygons(bands))
    return shapely.area(shapely.intersection(shapely.polygons(words), whole)) / shapely.area(shapely.polygons(words))


def test_a_strip_is_straight_over_words_of_any_height_and_runs_on_past_them():
    words = contours_of(line("ngắn an Huế so gà", 500, 300, 40, angle=20))
    (band,), firsts = strips(words, np.array([0]), 30, 2)
    assert firsts.tolist() == [0]
    np.testing.assert_allclose(directions(band), directions(words[0]), atol=0.03)
    span = np.linalg.norm(words[-1, 15] - words[0, 0])
    np.testing.assert_allclose(lengths(band), span + 4 * heights(band) / MARGIN, rtol=0.04)
    assert covers(band[None], words).min() > 0.9


def test_a_strip_bends_with_an_arc():
    words = contours_of(arc("CÀ PHÊ SÀI GÒN XƯA", 320, 420, 260))
    bands, _ = strips(words, np.array([0]), 30, 2)
    assert covers(bands, words).min() > 0.9


def test_a_long_line_gets_several_strips_and_other_lines_change_none():
    words, other = contours_of(line("HOTEL " * 30, 2000, 100, 30)), contours_of(line("PHỞ BÒ", 300, 300, 47))
    bands, firsts = strips(words, np.array([0]), 20, 2)
    assert len(bands) == len(set(firsts.tolist())) > 4
    assert (lengths(bands) / heights(bands)).max() < 26
    assert covers(bands, words).min() > 0.99
    assert (strips(np.concatenate([other, words]), np.array([0, 2]), 20, 2)[0][1:] == bands).all()


def test_a_section_may_run_past_its_contours_ends():
    part = sections(from_box(100, 10, 200, 30)[None], np.array([-0.2]), np.array([0.5]))
    np.testing.assert_allclose(part[0], from_box(80, 10, 150, 30), atol=1e-3)
