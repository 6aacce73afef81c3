import numpy as np
import pytest
import shapely

from signspot.geometry.contours import bounds, from_box, from_edges
from signspot.geometry.overlaps import Overlaps, holds, leaders_of, settle_rivals, touching
from signspot.geometry.table import Table

RANDOM = np.random.default_rng(0)
CORNERS = [0, 5, 10, 15, 16, 21, 26, 31]


def arcs(count):
    turns = RANDOM.uniform(0, 6.3, (count, 1)) + RANDOM.uniform(0.2, 1.5, (count, 1)) * np.linspace(-1, 1, 16)
    rim, centres = np.stack([np.sin(turns), -np.cos(turns)], -1), RANDOM.uniform(5000, 5200, (count, 1, 2))
    return from_edges(centres + 90 * rim, centres + RANDOM.uniform(50, 80, (count, 1, 1)) * rim)


@pytest.mark.parametrize("shape", ["arcs", "level boxes"])
def test_overlaps_equal_shapelys_and_stay_within_a_picture(shape):
    corners = np.sort(RANDOM.integers(0, 9, (60, 2, 2)), 1).reshape(-1, 4) + np.array([0, 0, 1, 1])
    contours = arcs(60) if shape == "arcs" else np.stack([from_box(*box) for box in 15 * corners])
    pictures, regions = RANDOM.integers(0, 2, 60), shapely.polygons(contours[:, CORNERS])
    shared = shapely.area(shapely.intersection(regions[:, None], regions)) * (pictures[:, None] == pictures)
    wanted = shared / np.minimum.outer(*[shapely.area(regions)] * 2) * ~np.eye(60, dtype=bool)
    overlaps, given = Overlaps.among(pictures, contours), np.zeros((60, 60))
    given[overlaps.first, overlaps.second] = overlaps.cover
    assert np.count_nonzero(wanted) > 100
    np.testing.assert_allclose(given + given.T, wanted, atol=1e-3)


def test_touching_lists_each_pair_of_boxes_once():
    boxes = bounds(arcs(40)).round()
    regions = shapely.box(*boxes.T)
    wanted = np.argwhere(np.triu(shapely.intersects(regions[:, None], regions), 1)).tolist()
    assert sorted(np.sort(touching(np.zeros(40, int), boxes), 0).T.tolist()) == wanted


def test_holding_a_point_equals_shapelys():
    contours = arcs(400)
    points = contours[:, 7] + RANDOM.normal(0, 20, (400, 2))
    wanted = shapely.contains_xy(shapely.polygons(contours[:, CORNERS]), *points.T)
    assert 50 < wanted.sum() < 350
    assert holds(contours, points).tolist() == wanted.tolist()


def test_suppression_equals_going_through_the_rows_one_by_one():
    (first, second), order = np.nonzero(np.triu(RANDOM.random((80, 80)) < 0.04, 1)), RANDOM.permutation(80)
    wanted = {}
    for row in order:
        if wanted.setdefault(row, row) == row:
            for rival in [*second[first == row], *first[second == row]]:
                wanted.setdefault(rival, row)
    assert leaders_of(first, second, order).tolist() == [wanted[row] for row in range(80)]


def test_a_rival_gives_way_only_to_one_that_stays():
    chain = np.stack([from_box(left, 0, left + 40, 10) for left in (0, 15, 30)])
    assert settle_rivals(chain, np.array([0.9, 0.8, 0.7])).tolist() == [0, 2]


def test_a_table_cannot_be_changed():
    table = Table(picture=np.arange(3), score=np.zeros(3))
    with pytest.raises(ValueError, match="read-only"):
        table.score[0] = 1
    with pytest.raises(AttributeError):
        table.score = np.ones(3)
    assert table.with_rows(np.array([1]), score=np.ones(1)).score.tolist() == [0, 1, 0]
    assert table.score.tolist() == [0, 0, 0]
