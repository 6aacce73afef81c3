"""DB++'s outlines: each blob of its kernel map, grown back into a word along a fitted curve."""

from __future__ import annotations

import cv2
import numpy as np

from signspot.geometry.contours import EDGE_POINTS, from_edges, midline, no_contours

STRIDE = 2
MIN_CELLS = 5
LEVEL_BIAS = 0.5  # how strongly a squat blob is taken to be level
DEGREE = 3


def outlines(kernels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Contours and their scores, from the map uint8 (height / 2, width / 2). All blobs are fitted at once."""
    mask = (kernels > 127).view(np.uint8)
    if (cells := cv2.findNonZero(mask)) is None:
        return no_contours(), np.zeros(0, np.float32)
    x, y = cells.reshape(-1, 2).T
    blob = cv2.connectedComponents(mask, connectivity=4)[1][y, x] - 1
    sizes = np.bincount(blob)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(blob, values) / sizes

    centres = np.stack([mean(x), mean(y)], 1)
    dx, dy = x - centres[blob, 0], y - centres[blob, 1]
    along = _axes(mean(dx * dx), mean(dy * dy), mean(dx * dy))
    across = along[:, ::-1] * (-1, 1)
    u, v = dx * along[blob, 0] + dy * along[blob, 1], dx * across[blob, 0] + dy * across[blob, 1]
    ends = np.zeros((2, len(sizes)))
    np.minimum.at(ends[0], blob, u)
    np.maximum.at(ends[1], blob, u)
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
    return (_grow(middles[large], sizes[large]) + 0.5) * STRIDE, (mean(kernels[y, x]) / 255)[large].astype(np.float32)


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


def belief(kernels: np.ndarray, contours: np.ndarray) -> np.ndarray:
    """The map's mean along the middle of each contour, short of its ends."""
    cells = (midline(contours)[:, 3:-3] / STRIDE).astype(int).clip(0, np.array(kernels.shape[::-1]) - 1)
    return kernels[cells[..., 1], cells[..., 0]].mean(1, dtype=np.float32) / 255
