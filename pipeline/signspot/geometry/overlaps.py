"""Which outlines of a batch overlap, by how much, and which of them win."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from signspot.geometry.contours import bounds

RIVAL_COVER = 0.5  # of two outlines that overlap more than this, at most one marks a word
# Every fifth point of each edge, and the first again: overlaps barely change, and take a sixteenth of the time.
_RING = [0, 5, 10, 15, 16, 21, 26, 31, 0]


def ranks(groups: np.ndarray) -> np.ndarray:
    """Each entry's place within its group. `groups` ascends."""
    return np.arange(len(groups)) - groups.searchsorted(groups)


def touching(groups: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of `boxes` (n, 4) of one group that meet, once. A sweep down each group finds them."""
    tops, bottoms = ((groups.astype(np.int64) << 32) + np.floor(boxes[:, side]).astype(np.int64) for side in (1, 3))
    order = tops.argsort(kind="stable")
    counts = tops[order].searchsorted(bottoms[order], "right") - np.arange(1, len(order) + 1)
    upper = np.repeat(np.arange(len(order)), counts)
    first, second = order[upper], order[upper + 1 + np.arange(len(upper)) - (counts.cumsum() - counts)[upper]]
    left, right = boxes[:, 0], boxes[:, 2]
    meet = (left[first] <= right[second]) & (left[second] <= right[first])
    return first[meet], second[meet]


def _rings(contours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """x and y (9, n), so that the long axis comes last, where numpy is quickest."""
    x, y = np.ascontiguousarray(contours[:, _RING].T)
    return x, y


def areas(contours: np.ndarray) -> np.ndarray:
    x, y = _rings(contours.astype(float))
    return np.abs(((x[1:] - x[:-1]) * (y[1:] + y[:-1])).sum(0)) / 2


def shared_areas(contours: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Exact, pair by pair. A polygon is a signed sum of the strips under its edges, so what two share is a signed sum,
    over pairs of their edges, of the area between the two."""
    origins = contours[:, :1]
    (ax, ay), (bx, by) = _rings(contours - origins), _rings(others - origins)
    ax, ay = ax[:, None], ay[:, None]
    runs_a, runs_b = ax[1:] - ax[:-1], bx[1:] - bx[:-1]
    slopes_a, slopes_b = (ay[1:] - ay[:-1]) / (runs_a + (runs_a == 0)), (by[1:] - by[:-1]) / (runs_b + (runs_b == 0))
    left = np.maximum(np.minimum(ax[1:], ax[:-1]), np.minimum(bx[1:], bx[:-1]))
    width = np.maximum(np.minimum(np.maximum(ax[1:], ax[:-1]), np.maximum(bx[1:], bx[:-1])) - left, 0)
    start = ay[:-1] + slopes_a * (left - ax[:-1]) - by[:-1] - slopes_b * (left - bx[:-1])
    end = start + (slopes_a - slopes_b) * width
    span = np.abs(start) + np.abs(end) + np.float32(1e-9)
    between = width * (span + 2 * np.minimum(start * end, 0) / span)  # twice it; the edges may cross
    return np.abs((between * (np.sign(runs_a) * np.sign(runs_b))).sum((0, 1), float)) / 4


def holds(contours: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Whether each contour holds its point."""
    x, y = _rings(contours - points[:, None])
    crossings = ((y[1:] > 0) != (y[:-1] > 0)) & ((x[:-1] * y[1:] > x[1:] * y[:-1]) == (y[1:] > 0))
    return np.logical_xor.reduce(crossings)


class Overlaps(NamedTuple):
    """Pairs of outlines that share some area."""

    first: np.ndarray
    second: np.ndarray
    iou: np.ndarray
    cover: np.ndarray  # the share of the smaller one that lies under the larger

    @classmethod
    def of(cls, first: np.ndarray, second: np.ndarray, shared: np.ndarray, areas: np.ndarray) -> Overlaps:
        smaller = np.minimum(areas[first], areas[second])
        some = (shared > 0) & (smaller > 0)
        first, second, smaller = first[some], second[some], smaller[some]
        shared = np.minimum(shared[some], smaller)  # an outline that crosses itself has less area than it covers
        return cls(first, second, shared / (areas[first] + areas[second] - shared), shared / smaller)

    @classmethod
    def among(cls, pictures: np.ndarray, contours: np.ndarray) -> Overlaps:
        first, second = touching(pictures, bounds(contours))
        return cls.of(first, second, shared_areas(contours[first], contours[second]), areas(contours))

    def where(self, pairs: np.ndarray) -> Overlaps:
        return Overlaps(*(column[pairs] for column in self))

    def leaders(self, order: np.ndarray) -> np.ndarray:
        return leaders_of(self.first, self.second, order)


def leaders_of(first: np.ndarray, second: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Greedy suppression along `order`, best first: for each row itself, or the best winner that it is paired with."""
    rank = order.argsort()
    better, worse = np.minimum(rank[first], rank[second]), np.maximum(rank[first], rank[second])
    above, below, lost = better, worse, np.zeros(len(order), bool)
    while len(above):
        threatened = np.zeros(len(order), bool)
        threatened[below] = True
        lost[below[~threatened[above]]] = True
        undecided = ~lost[above] & ~lost[below]
        above, below = above[undecided], below[undecided]
    leaders = np.arange(len(order))
    np.minimum.at(leaders, worse[~lost[better]], better[~lost[better]])
    return order[leaders[rank]]


def best_first(merits: np.ndarray, contours: np.ndarray) -> np.ndarray:
    """Ties go by position, so that the order of the rows does not matter."""
    return np.lexsort((*contours[:, [0, 15, 16]].reshape(-1, 6).T, -merits))


def settle_rivals(contours: np.ndarray, merits: np.ndarray, overlaps: Overlaps | None = None) -> np.ndarray:
    """The rows that remain, best first, when an outline gives way to a better rival. By default all share a picture."""
    overlaps = overlaps or Overlaps.among(np.zeros(len(contours), int), contours)
    order = best_first(merits, contours)
    return order[overlaps.where(overlaps.cover > RIVAL_COVER).leaders(order)[order] == order]
