"""DB++'s outlines: each blob of its kernel map, grown back into a word along a fitted curve."""

from __future__ import annotations

import cv2
import numpy as np

from signspot.detection.detector import Detector, Outlines, Seen
from signspot.geometry.contours import EDGE_POINTS, from_edges, midline, no_contours
from signspot.networks.weights import Thresholds

STRIDE = 2
MIN_CELLS = 5
LEVEL_BIAS = 0.5  # how strongly a squat blob is taken to be level
DEGREE = 3


class Db(Detector):
    def outlines(self, seen: Seen, thresholds: Thresholds) -> Outlines:
        return outlines([kernels[0] for kernels in seen.of_each_sheet("kernels")])

    def belief(self, seen: Seen, sheets: np.ndarray, contours: np.ndarray) -> np.ndarray:
        """The map's mean along the middle of each contour, short of its ends."""
        maps = seen.of_each_sheet("kernels")
        last = np.array([kernels.shape[:0:-1] for kernels in maps])[sheets, None] - 1
        cells = (midline(contours)[:, 3:-3] / STRIDE).astype(int).clip(0, last)
        by_sheet = zip(maps, np.split(cells, sheets.searchsorted(np.arange(1, len(maps)))), strict=True)
        beliefs = np.concatenate([kernels[0, own[..., 1], own[..., 0]] for kernels, own in by_sheet])
        return beliefs.mean(1, dtype=np.float32) / 255


def _runs(maps: list[np.ndarray]) -> tuple[np.ndarray, ...]:
    """The maps' cells over a half, as runs along rows: each one's blob, row, first column, length and total belief.

    Also returns each blob's map.
    """
    runs, counts = [], [0]
    for kernels in maps:
        mask = kernels > 127
        count, blobs = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
        cells, width = np.flatnonzero(mask), mask.shape[1]
        firsts = np.flatnonzero((np.diff(cells, prepend=-2) > 1) | (cells % width == 0))
        starts, beliefs = cells[firsts], np.add.reduceat(kernels.ravel()[cells], firsts, dtype=int)
        blob = blobs.ravel()[starts] + (sum(counts) - 1)
        runs.append(np.stack([blob, *np.divmod(starts, width), np.diff(firsts, append=len(cells)), beliefs]))
        counts.append(count - 1)
    return *np.concatenate(runs, 1), np.repeat(np.arange(len(maps)), counts[1:])


def outlines(maps: list[np.ndarray]) -> Outlines:
    """From kernel maps uint8 (height / 2, width / 2). The blobs of all of them are fitted at once."""
    blob, y, first, length, beliefs, sheets = _runs(maps)
    if not len(sheets):
        return Outlines(sheets, no_contours(), np.zeros(0, np.float32))
    sizes, scores = np.bincount(blob, length), np.bincount(blob, beliefs) / 255
    tips, owners = np.concatenate([first, first + length - 1]) + 1j * np.tile(y, 2), np.tile(blob, 2)
    # Gauss's three points stand for all the cells of a run: they have the same moments, up to the fifth.
    x = (first + (length - 1) / 2 + np.sqrt(0.15 * (length**2 - 1)) * [[-1], [0], [1]]).ravel()
    blob, y, weights = np.tile(blob, 3), np.tile(y, 3), (length * np.array([[5], [8], [5]]) / 18).ravel()

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(blob, values * weights) / sizes

    centres = np.stack([mean(x), mean(y)], 1)
    dx, dy = x - centres[blob, 0], y - centres[blob, 1]
    along = _axes(mean(dx * dx), mean(dy * dy), mean(dx * dy))
    across = along[:, ::-1] * (-1, 1)
    u, v = dx * along[blob, 0] + dy * along[blob, 1], dx * across[blob, 0] + dy * across[blob, 1]
    ends = np.zeros((2, len(sizes)))
    reached = ((tips - (centres[:, 0] + 1j * centres[:, 1])[owners]) * (along[:, 0] - 1j * along[:, 1])[owners]).real
    np.minimum.at(ends[0], owners, reached)
    np.maximum.at(ends[1], owners, reached)
    ends += [[-0.5], [0.5]]
    reach = np.abs(ends).max(0)

    # Least squares for v as a cubic in u. Only a long, thin blob may bend: ridge terms hold the others straight.
    powers = np.vander(u / reach[blob], 2 * DEGREE + 1, increasing=True).T
    moments = np.stack([mean(power) for power in powers], 1)
    terms = np.arange(DEGREE + 1)
    stiffness = (sizes / (2 * reach) ** 2)[:, None] ** 3 * [0, 1, 0.3, 1] + 1e-5
    normal = moments[:, terms[:, None] + terms] + stiffness[:, :, None] * np.eye(DEGREE + 1)
    curve = np.linalg.solve(normal, np.stack([mean(power * v) for power in powers[terms]], 1)[..., None])
    at = np.linspace(ends[0], ends[1], EDGE_POINTS, axis=1)
    bend = (at / reach[:, None])[..., None] ** terms @ curve
    middles = centres[:, None] + at[..., None] * along[:, None] + bend * across[:, None]
    large = sizes >= MIN_CELLS
    contours = (_grow(middles[large], sizes[large]) + 0.5) * STRIDE
    # A blob's mean is over a half.
    return Outlines(sheets[large], contours, (2 * scores / sizes - 1).astype(np.float32)[large])


def _axes(xx: np.ndarray, yy: np.ndarray, xy: np.ndarray) -> np.ndarray:
    """Each blob's direction of writing, from its second moments."""
    spread = np.hypot(xx - yy, 2 * xy)
    squat = np.sqrt(np.maximum((xx + yy) ** 2 - spread**2, 0))  # twice the product of the two deviations
    lone_letter = (yy > xx) & (spread < 2 * squat)  # upright and narrow, not a word that runs down
    angles = np.where(lone_letter, 0, np.arctan2(2 * xy, xx - yy + LEVEL_BIAS * squat**2 / (xx + yy + 1e-6)) / 2)
    return np.stack([np.cos(angles), np.sin(angles)], 1)


def _grow(middles: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """A kernel is the word less a quarter of its short side all round, so half the kernel's goes back on."""
    lengths = np.linalg.norm(np.diff(middles, axis=1), axis=2).sum(1)
    thickness = areas / lengths
    growth = (np.minimum(lengths, thickness) / 2)[:, None, None]
    tangents = np.gradient(middles, axis=1)
    tangents /= np.linalg.norm(tangents, axis=2, keepdims=True)
    middles = middles + tangents * growth * np.linspace(-1, 1, EDGE_POINTS)[:, None]
    down = tangents[..., ::-1] * (-1, 1) * (thickness[:, None, None] / 2 + growth)
    return from_edges(middles - down, middles + down)
