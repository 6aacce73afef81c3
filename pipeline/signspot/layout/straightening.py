"""Undoes a page's tilt and perspective, so that its rows run level and its margins plumb."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from signspot.layout.grounds import Ground
from signspot.layout.spines import unit

MIN_LINES = 4  # fewer tell nothing of perspective
MAX_TILT = 0.17  # radians from its neighbours, past which a line belongs to another surface
MAX_RISE = 1.5  # word heights from its start to its end, likewise
MIN_INVERTED = 4  # the length in heights of a line that counts as upside down
WOBBLE = 0.2  # word heights by which the end of a line is commonly misplaced
RIDGE = 0.5
LEVEL_PREFERENCE = 2  # text that runs level counts this many times over in choosing the page's direction


class Lines(NamedTuple):
    """A table of one picture's lines, turned upright."""

    indices: np.ndarray
    spines: np.ndarray  # (n, 3): start, middle and end
    heights: np.ndarray
    margins: np.ndarray  # the step to its start from that of a line above that it lines up with, or 0
    texts: np.ndarray
    amounts: np.ndarray
    grounds: np.ndarray
    walled: np.ndarray  # from the line to its left

    def take(self, which: slice | list[int]) -> Lines:
        return Lines(*(column[which] for column in self))


@dataclass(slots=True, eq=False)
class Item:
    """A line in the straightened page, or a group of lines that run another way, whose `blocks` are already known."""

    left: float
    right: float
    top: float
    bottom: float
    middle: float
    height: float
    index: int = -1
    text: str = ""
    amount: bool = False
    ground: Ground = (0, 0, 0, 0)
    walled: bool = False
    blocks: list[list[list[int]]] | None = None


def straighten(lines: Lines) -> tuple[list[Item], np.ndarray]:
    """The lines as items, and which of them run askew to the rest. At least one does not."""
    chords = lines.spines[:, 2] - lines.spines[:, 0]
    typical = _typical(chords)
    direction = unit(chords[typical])
    points, chords, heights = lines.spines / direction, chords / direction, lines.heights
    if len(chords) >= MIN_LINES:
        points = points - points.mean()
        x, y, shrink = _converge(points.real, points.imag, chords, points[:, 1], heights)
        margins = lines.margins / direction
        _, x, _ = _converge(y, x, 1j * margins.conj(), y[:, 0] + 1j * x[:, 0], heights)
        heights = heights / shrink[:, 1]
    else:
        x, y = points.real, points.imag
    run, rise = x[:, 2] - x[:, 0], abs(y[:, 2] - y[:, 0])
    # A short word stays in its row whichever way it seems to run.
    askew = ((rise > MAX_TILT * abs(run)) & (rise > MAX_RISE * heights)) | (run < -MIN_INVERTED * heights)
    askew[typical] = False
    reach = np.where(rise > abs(run), heights / 2, 0)
    boxes = (x.min(1) - reach, x.max(1) + reach, y.min(1) - heights / 2 + reach, y.max(1) + heights / 2 - reach)
    columns = (*boxes, y.mean(1), heights, lines.indices, lines.texts, lines.amounts, lines.grounds, lines.walled)
    return list(map(Item, *(column.tolist() for column in columns))), askew


def _typical(chords: np.ndarray) -> int:
    """The line whose direction is the median, by length."""
    angles = np.angle(chords)
    order = np.argsort(angles, kind="stable")
    total = (abs(chords) * np.where(abs(angles) < np.pi / 4, LEVEL_PREFERENCE, 1))[order].cumsum()
    return int(order[np.searchsorted(total, total[-1] / 2)])


def _converge(
    along: np.ndarray, across: np.ndarray, steps: np.ndarray, places: np.ndarray, heights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Moves points across so that `steps`, seen at `places`, run straight along. Also gives how much each shrank.

    Under perspective, parallel lines meet at a point, so their slope changes evenly across them.
    """
    size = max(np.ptp(along), np.ptp(across), 1.0)
    run, rise = np.maximum(steps.real, 0) / heights, steps.imag / heights
    terms = np.stack([run, run * places.imag / size])
    slope = np.zeros(2)
    for tolerance in (4 * WOBBLE, 2 * WOBBLE, WOBBLE):
        # Lines that disagree with the last fit count for less. The ridge leaves a page alone where little is known.
        weighted = terms / (1 + ((rise - slope @ terms) / tolerance) ** 2)
        slope = np.linalg.solve(weighted @ terms.T + RIDGE * np.eye(2), weighted @ rise)
    shrink = np.maximum(1 + slope[1] * along / size, 0.3)
    return along, (across - slope[0] * along) / shrink, shrink
