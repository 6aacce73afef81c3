"""Merges the outlines that agree. Those that do not are left for their readings to decide between."""

from __future__ import annotations

import numpy as np

from signspot.detection.look import Looker
from signspot.geometry.contours import half_turn, heights, sizes
from signspot.geometry.overlaps import Overlaps, best_first
from signspot.geometry.table import Table

SAME_IOU = 0.6
CUT_PENALTY = 0.4
CLEAR_HEIGHT = 16  # pixels in the view; lower words are outlined less exactly
SMALL_PENALTY = 0.3  # the power at which trust falls with height below that


def clarity(outlines: Table) -> np.ndarray:
    """1 for an outline that was seen large enough, and less for a smaller one."""
    return (heights(outlines.contour) * outlines.scale).clip(1, CLEAR_HEIGHT) / CLEAR_HEIGHT


def standing(outlines: Table) -> np.ndarray:
    """How far each outline can be trusted before it is read."""
    return outlines.score * (1 - CUT_PENALTY * outlines.cut) * clarity(outlines) ** SMALL_PENALTY


def merged_outlines(looker: Looker, outlines: Table) -> Table:
    """With whether each is `promising` enough to be read on its own account."""
    merged = merge_agreeing(outlines[outlines.score > looker.thresholds.worth_merging])
    trust = np.array([detector.trust if looker.staged else 1 for detector in looker.detectors])[merged.detector]
    promise = np.maximum(standing(merged), merged.votes / 2) * trust
    return merged.with_columns(promising=promise > looker.thresholds.worth_reading)


def merge_agreeing(outlines: Table) -> Table:
    """One weighted mean outline for each group that marks the same word, with the group's `votes`."""
    outlines = outlines[best_first(standing(outlines), outlines.contour)]
    rows, own, trust = np.arange(len(outlines)), outlines.contour, standing(outlines)
    overlaps = Overlaps.among(outlines.picture, own)
    leaders = overlaps.where(overlaps.iou > SAME_IOU).leaders(rows)
    # Two outlines of one word may start at opposite ends, or, on a square word, at neighbouring corners.
    gaps = np.stack([sizes(each - own[leaders]).mean(1) for each in (own, half_turn(own))])
    own = np.where((gaps[1] < gaps[0])[:, None, None], half_turn(own), own)
    weights = trust**3 * (gaps.min(0) < 0.4 * heights(own)[leaders] + 1e-3) + 1e-9 * (leaders == rows)
    order = leaders.argsort(kind="stable")
    heads = np.flatnonzero(leaders == rows)
    starts = leaders[order].searchsorted(heads)
    sums, totals, votes = (
        np.add.reduceat(each[order], starts) for each in (own * weights[:, None, None], weights, trust)
    )
    return outlines[heads].with_columns(contour=(sums / totals[:, None, None]).astype(np.float32), votes=votes)
