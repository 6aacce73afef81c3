"""Chooses among rival outlines together: the set that does not clash and is worth most."""

from __future__ import annotations

from collections import defaultdict
from functools import cache

import numpy as np

from signspot.geometry.overlaps import Overlaps

MOST_RIVALS = 24  # that are weighed together. In a larger knot the worthiest goes first


def best_cover(worth: np.ndarray, clashes: Overlaps) -> np.ndarray:
    """The rows that are kept. None is worth nothing or less."""
    kept = worth > 0
    rivals: dict[int, set[int]] = defaultdict(set)
    first, second, *_ = clashes.where(kept[clashes.first] & kept[clashes.second])
    for one, other in zip(first.tolist(), second.tolist(), strict=True):
        rivals[one].add(other)
        rivals[other].add(one)
    kept[list(rivals)] = False
    values, knots = worth.tolist(), _knots(set(rivals), rivals)

    @cache
    def best(rows: tuple[int, ...]) -> tuple[float, tuple[int, ...]]:
        """With the first of `rows`, or without it."""
        if not rows:
            return 0, ()
        total, others = best(tuple(row for row in rows[1:] if row not in rivals[rows[0]]))
        taken = total + values[rows[0]], (rows[0], *others)
        return taken if rivals[rows[0]].isdisjoint(rows) else max(taken, best(rows[1:]), key=lambda choice: choice[0])

    while knots:
        knot = sorted(knots.pop(), key=lambda row: (-values[row], row))
        if len(knot) <= MOST_RIVALS:
            kept[list(best(tuple(knot))[1])] = True
        else:
            kept[knot[0]] = True
            knots += _knots(set(knot[1:]) - rivals[knot[0]], rivals)
    return np.flatnonzero(kept)


def _knots(rows: set[int], rivals: dict[int, set[int]]) -> list[list[int]]:
    """The groups of `rows` that rivalry connects."""
    knots = []
    while rows:
        knots.append(knot := [rows.pop()])
        for row in knot:
            knot += (reached := rivals[row] & rows)
            rows -= reached
    return knots
