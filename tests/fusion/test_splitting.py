import shapely

from pictures import arc, contours_of
from signspot import Word
from signspot.cli.fuse import LETTERING
from signspot.fusion.splitting import in_words
from signspot.layout.lines import line_polygon


def iou(a, b):
    a, b = shapely.Polygon(a), shapely.Polygon(b)
    return (a & b).area / (a | b).area


def split(points, text):
    return in_words([(Word(text, 1, tuple(map(tuple, points))),)], LETTERING)[0]


def test_a_curved_line_and_a_vertical_one_are_cut_along_their_length():
    placed = arc("CÔNG TY SỮA VIỆT", 300, 300, 200, 40)
    for word, true in zip(split(line_polygon(contours_of(placed)), "CÔNG TY SỮA VIỆT"), placed, strict=True):
        assert iou(word.polygon, true.quad) > 0.7
    upper, lower = split([[0, 0], [40, 0], [40, 300], [0, 300]], "NHÀ NGHỈ")
    assert max(y for _, y in upper.polygon) < min(y for _, y in lower.polygon)
