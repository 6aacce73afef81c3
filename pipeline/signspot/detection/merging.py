"""The default fusion of outlines: merge those that agree, and let the reading decide between those that do not."""

from __future__ import annotations

import numpy as np

from signspot.detection.candidates import Candidates
from signspot.geometry.contours import half_turn, heights, sizes
from signspot.geometry.polygons import Overlaps, contour_regions

SAME_IOU = 0.6
RIVAL_COVER = 0.5
CUT_PENALTY = 0.4
CLEAR_HEIGHT = 16  # pixels in the view; lower words are outlined less exactly
SMALL_PENALTY = 0.3  # the power at which trust falls with height below that


def standing(candidates: Candidates) -> np.ndarray:
    """How far each outline can be trusted before it is read."""
    clarity = np.minimum(candidates.seen_heights / CLEAR_HEIGHT, 1) ** SMALL_PENALTY
    return candidates.scores * (1 - CUT_PENALTY * candidates.cut) * clarity


def best_first(merits: np.ndarray, contours: np.ndarray) -> np.ndarray:
    """Ties go by position, so that the order of the members does not matter."""
    return np.lexsort((*contours[:, [0, 15, 16]].reshape(-1, 6).T, -merits))


def merge_agreeing(candidates: Candidates) -> tuple[Candidates, np.ndarray]:
    """One weighted mean outline for each group that marks the same word, and the group's total standing."""
    trust = standing(candidates)
    order = best_first(trust, candidates.contours)
    overlaps = Overlaps.among(contour_regions(candidates.contours))
    leaders = overlaps.winners(order, overlaps.iou > SAME_IOU)
    own, lead = candidates.contours[order], candidates.contours[leaders]
    # Two outlines of one word may start at opposite ends, or, on a square word, at neighbouring corners.
    own = np.where((_gap(half_turn(own), lead) < _gap(own, lead))[:, None, None], half_turn(own), own)
    weights = trust[order] ** 3 * (_gap(own, lead) < 0.4 * heights(lead) + 1e-3) + 1e-9 * (leaders == order)
    heads, group = np.unique(leaders, return_inverse=True)
    sums = np.zeros((len(heads), *own.shape[1:]))
    np.add.at(sums, group, own * weights[:, None, None])
    merged = candidates[heads]
    merged.contours = (sums / np.bincount(group, weights)[:, None, None]).astype(np.float32)
    return merged, np.bincount(group, trust[order])


def settle_rivals(contours: np.ndarray, merits: np.ndarray, overlaps: Overlaps | None = None) -> np.ndarray:
    """The indices that remain, best first, when an outline gives way to a better one that it half overlaps."""
    order = best_first(merits, contours)
    overlaps = overlaps or Overlaps.among(contour_regions(contours))
    return order[overlaps.winners(order, overlaps.cover > RIVAL_COVER) == order]


def _gap(contours: np.ndarray, others: np.ndarray) -> np.ndarray:
    return sizes(contours - others).mean(1)
