from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from signspot.detection import db
from signspot.detection.stages import refine
from signspot.detection.views import Pyramid, View, pack
from signspot.geometry.contours import from_box, from_edges
from signspot.networks.interface import MAX_CONTOURS, MAX_SIDE
from signspot.networks.lanes import Lanes
from signspot.networks.weights import Weights

quick = settings(derandomize=True, max_examples=100, deadline=None)


def kernel_map(polygon):
    """What DB is trained to give for a word: its outline, less a quarter of its short side, at half size."""
    return cv2.fillPoly(
        np.zeros((200, 200), np.uint8), [np.round((polygon / 2 - 0.5) * 16).astype(np.int32)], 255, shift=4
    )


def bent(inner, outer, half_angle):
    turns = np.linspace(-half_angle, half_angle, 16)
    rim = np.stack([np.sin(turns), -np.cos(turns)], 1)
    return from_edges(200 + outer * rim, 200 + inner * rim)


@pytest.mark.parametrize(
    ("word", "kernel"),
    [
        (from_box(100, 100, 260, 140), from_box(110, 110, 250, 130)),
        (from_box(100, 100, 140, 160), from_box(110, 110, 130, 150)),
        (bent(120, 160, 1.0), bent(130, 150, 0.93)),
    ],
    ids=["level", "one upright letter", "arc"],
)
def test_db_grows_a_kernel_back_into_its_word(word, kernel):
    (contour,), (score,) = db.outlines(kernel_map(kernel))
    assert np.linalg.norm(contour - word, axis=1).mean() < 6
    assert score == 1


def test_db_finds_nothing_in_specks():
    kernels = np.zeros((50, 50), np.uint8)
    assert len(db.outlines(kernels)[0]) == 0
    kernels[::4, ::4] = 255
    assert len(db.outlines(kernels)[0]) == 0


class ScriptedStages:
    """Each stage moves a contour down by 1 and scores it by its left side."""

    def __init__(self, lanes):
        self.lanes = Lanes(lanes)

    def run(self, name, contours, **_):
        assert 0 < len(contours) <= MAX_CONTOURS
        return {"samples": None, "moved": contours + np.float32([0, 1]), "verdicts": contours[:, 0, [0, 0]]}


@pytest.mark.parametrize(
    ("stop", "moves"),
    [(replace(Weights.open().thresholds, sure_word=0.5, sure_background=0.1), [1, 2, 1]), (None, [2, 2, 2])],
)
@pytest.mark.parametrize("lanes", [1, 3])
def test_only_doubtful_contours_reach_the_second_stage(stop, moves, lanes):
    contours, counts = np.stack([from_box(score, 0, 50, 20) for score in (0.05, 0.3, 0.9)] * 200), Counter()
    moved, _ = refine(ScriptedStages(lanes), None, contours, stop, counts)
    assert moved[:, 0, 1].tolist() == moves * 200
    assert counts == Counter(contours=600, stopped_early=200 * moves.count(1))


@quick
@given(st.integers(1, 30000), st.integers(1, 9000), st.floats(0.05, 3))
def test_tiles_cover_their_view_and_fit_the_trunk(width, height, scale):
    tiles = View(0, 0, width, height, scale).tiles()
    assert max(max(tile.size) for tile in tiles) <= MAX_SIDE
    assert shapely.union_all([shapely.box(*tile[:4]) for tile in tiles]).equals(shapely.box(0, 0, width, height))


@quick
@given(st.lists(st.tuples(st.integers(1, MAX_SIDE), st.integers(1, MAX_SIDE)), max_size=12))
def test_packing_places_every_view_once_without_overlap(sizes):
    views = [View(0, 0, *size, 1.0) for size in sizes]
    sheets = list(pack(views))
    assert sorted(view for sheet in sheets for view in sheet.views) == sorted(views)
    for sheet in sheets:
        boxes = shapely.box(*sheet.boxes.T)
        assert shapely.union_all(boxes).area == shapely.area(boxes).sum()
        assert sheet.boxes.max() <= MAX_SIDE


@pytest.mark.parametrize("scale", [0.1, 0.4, 1, 2])
def test_a_view_shows_its_own_box(scale):
    photo = np.zeros((801, 1203, 3), np.uint8)
    photo[400:600, 500:900] = 255
    shown = Pyramid(photo).render(View(300, 200, 1100, 800, scale))
    np.testing.assert_allclose(
        cv2.boundingRect(np.uint8(shown[..., 0] > 127)), np.array([200, 200, 400, 200]) * scale, atol=1
    )
