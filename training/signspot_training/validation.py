"""The figures that training reports as it runs."""

from __future__ import annotations

import numpy as np
import shapely

from signspot_training.datasets import Label


def fold(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def det_f(truths: list[list[Label]], found: list[np.ndarray]) -> float:
    hits = total = 0
    for labels, contours in zip(truths, found, strict=True):
        regions = [(shapely.make_valid(shapely.Polygon(w.points)), w.ignored) for w in labels if len(w.points) > 2]
        wanted, ignored = ([shape for shape, flag in regions if flag == kind] for kind in (False, True))
        shapes = shapely.make_valid(shapely.polygons(contours))
        given = [s for s in shapes if not any(s.intersection(other).area > s.area / 2 for other in ignored)]
        total += len(wanted) + len(given)
        for shape in wanted:
            for index, other in enumerate(given):
                if 3 * shape.intersection(other).area > shape.area + other.area:
                    hits += 1
                    del given[index]
                    break
    return 200 * hits / max(total, 1)
