import numpy as np
import pytest

from pictures import arc, line, render
from signspot import Options, Reader
from signspot.detection import sast
from signspot.geometry.contours import bounds


@pytest.mark.parametrize(("detector", "recognizer"), [("db", "spin"), ("sast", "abinet")])
def test_the_papers_pairs_read_a_sign(detector, recognizer):
    picture = render([*arc("NHÀ HÀNG", 320, 330, 230), *line("Phở bò", 320, 330)])
    page = Reader(Options(detectors=(detector,), recognizers=(recognizer,))).read(picture.array)
    assert sorted(word.text for word in page.words) == sorted(picture.texts)


def sast_maps(boxes):
    maps = np.full((15, 20, 60), -9, np.float32)
    for left, top, right, bottom in boxes:
        row = (top + bottom) // 2 // sast.STRIDE
        for column in range(left // sast.STRIDE, right // sast.STRIDE):
            x, y = (column + 0.5) * sast.STRIDE, (row + 0.5) * sast.STRIDE
            corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
            places = np.array([np.mean(corners, 0), *corners, (x, top), (x, bottom)])
            maps[:, row, column] = [5, *np.arcsinh((places - (x, y)) / sast.OFFSET_UNIT).ravel()]
    return maps


@pytest.mark.parametrize("boxes", [[], [(8, 20, 100, 48), (100, 20, 220, 48)]])
def test_sast_parts_words_whose_centre_lines_touch(boxes):
    contours, scores = sast.outlines(sast_maps(boxes))
    assert len(scores) == len(boxes)
    np.testing.assert_allclose(sorted(bounds(contours).tolist()), boxes, atol=0.1)
