import shapely

from pictures import arc, contours_of
from signspot import Word
from signspot.cli.fuse import LETTERING
from signspot.fusion.splitting import in_words
from signspot.layout.composing import compose_page


def iou(a, b):
    a, b = shapely.Polygon(a), shapely.Polygon(b)
    return (a & b).area / (a | b).area


def split(points, text):
    return in_words([(Word(text, 1, tuple(map(tuple, points))),)], LETTERING)[0]


def test_a_curved_line_and_a_vertical_one_are_cut_along_their_length():
    placed = arc("CÔNG TY SỮA VIỆT", 300, 300, 200, 40)
    (line,) = compose_page((600, 600), contours_of(placed), [Word(word.text, 1, ()) for word in placed]).lines
    for word, true in zip(split(line.polygon, line.text), placed, strict=True):
        assert iou(word.polygon, true.quad) > 0.7
    upper, lower = split([[0, 0], [40, 0], [40, 300], [0, 300]], "NHÀ NGHỈ")
    assert max(y for _, y in upper.polygon) < min(y for _, y in lower.polygon)
