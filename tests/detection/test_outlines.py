from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from signspot.detection import db
from signspot.detection.ctnet import refine
from signspot.detection.detector import Seen
from signspot.detection.merging import merge_agreeing
from signspot.detection.views import View, pack
from signspot.geometry.contours import from_box, from_edges, half_turn
from signspot.geometry.table import Table
from signspot.networks.interface import MAX_CONTOURS, MAX_SIDE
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
    (sheet,), (contour,), (score,) = db.outlines([np.zeros((8, 8), np.uint8), kernel_map(kernel)])
    assert np.linalg.norm(contour - word, axis=1).mean() < 6
    assert (sheet, score) == (1, 1)


def test_db_finds_nothing_in_specks():
    kernels = np.zeros((50, 50), np.uint8)
    assert len(db.outlines([kernels]).contours) == 0
    kernels[::4, ::4] = 255
    assert len(db.outlines([kernels]).contours) == 0


class ScriptedStages:
    """Each stage moves a contour down by 1 and scores it by its left side."""

    def sample(self, features, sheets, contours):
        return None

    def run_all(self, name, feeds):
        assert all(0 < len(feed["contours"]) <= MAX_CONTOURS for feed in feeds)
        return [{"moved": f["contours"] + np.float32([0, 1]), "verdicts": f["contours"][:, 0, [0, 0]]} for f in feeds]


@pytest.mark.parametrize(
    ("stop", "moves"),
    [(replace(Weights.open().thresholds, sure_word=0.5, sure_background=0.1), [1, 2, 1]), (None, [2, 2, 2])],
)
def test_only_doubtful_contours_reach_the_second_stage(stop, moves):
    contours, counts = np.stack([from_box(score, 0, 50, 20) for score in (0.05, 0.3, 0.9)] * 400), Counter()
    moved, _ = refine(Seen(ScriptedStages(), []), np.zeros(1200, int), contours, stop, counts)
    assert moved[:, 0, 1].tolist() == moves * 400
    assert counts == Counter(contours=1200, stopped_early=400 * moves.count(1))


def outlines_of(boxes, scores, pictures=None):
    ones = np.ones(len(boxes))
    contours = np.stack([from_box(*corners) for corners in boxes])
    return Table(
        picture=np.int64(pictures or 0 * ones), contour=contours, score=np.float32(scores), scale=ones, cut=ones < 0
    )


def test_outlines_of_one_word_are_averaged_whichever_end_they_start_at():
    boxes = [(0, 0, 100, 30), (4, 2, 104, 32), (200, 0, 260, 30), (0, 0, 100, 30)]
    found = outlines_of(boxes, [0.8, 0.79999, 0.5, 0.4], pictures=[0, 0, 0, 1])
    merged = merge_agreeing(found.with_rows(np.array([1]), contour=half_turn(found.contour[1])))
    np.testing.assert_allclose(merged.contour, [from_box(*box) for box in [(2, 1, 102, 31), *boxes[2:]]], atol=1e-3)
    np.testing.assert_allclose(merged.votes, [1.6, 0.5, 0.4], atol=1e-4)


corners = st.tuples(*[st.integers(0, 6).map(lambda step: 10 * step)] * 4)


@quick
@given(st.lists(st.tuples(corners, st.sampled_from([0.4, 0.8])), min_size=1, max_size=6), st.randoms())
def test_merging_outlines_ignores_their_order(outlines, shuffler):
    def merged(rows):
        return sorted(merge_agreeing(outlines_of(*zip(*rows, strict=True))).contour.round(2).tolist())

    np.testing.assert_allclose(merged(shuffler.sample(outlines, len(outlines))), merged(outlines), atol=0.02)


@quick
@given(st.integers(1, 30000), st.integers(1, 9000), st.floats(0.05, 3))
def test_tiles_cover_their_view_and_fit_the_trunk(width, height, scale):
    tiles = View(0, 0, 0, width, height, scale).tiles()
    assert max(max(tile.size) for tile in tiles) <= MAX_SIDE
    assert shapely.union_all([shapely.box(*tile[1:5]) for tile in tiles]).equals(shapely.box(0, 0, width, height))


@quick
@given(st.lists(st.tuples(st.integers(1, MAX_SIDE), st.integers(1, MAX_SIDE)), max_size=12))
def test_packing_places_every_view_once_without_overlap(sizes):
    views = [View(0, 0, 0, *size, 1.0) for size in sizes]
    sheets = list(pack(views))
    assert sorted(view for sheet in sheets for view in sheet.views) == sorted(views)
    for sheet in sheets:
        boxes = shapely.box(*np.transpose(sheet.boxes))
        assert shapely.union_all(boxes).area == shapely.area(boxes).sum()
        assert max(sheet.size()) <= MAX_SIDE
