import itertools

import numpy as np
import pytest

from signspot.geometry.overlaps import Overlaps
from signspot.spotting.cover import best_cover


def clashing(first, second):
    return Overlaps(first, second, first, second)


@pytest.mark.parametrize("seed", range(20))
def test_no_other_set_without_rivals_is_worth_more(seed):
    random = np.random.default_rng(seed)
    worth, rivals = random.uniform(-0.3, 1, 9), np.triu(random.random((9, 9)) < 0.3, 1)
    sets = [np.flatnonzero(chosen) for chosen in itertools.product([0, 1], repeat=9)]
    best = max((rows for rows in sets if not rivals[np.ix_(rows, rows)].any()), key=lambda rows: worth[rows].sum())
    assert best_cover(worth, clashing(*np.nonzero(rivals))).tolist() == best.tolist()


def test_a_large_knot_is_still_left_without_rivals():
    kept = best_cover(np.random.default_rng(0).uniform(0.5, 1, 500), clashing(np.arange(499), np.arange(1, 500)))
    assert set(np.diff(kept)) == {2, 3}
