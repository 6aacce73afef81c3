"""Follows lines along their rows to the ink that lies beyond them. Detectors miss a table's lone digits, and words
among leaders, but the pixels do not.

Points are complex numbers here.
"""

from __future__ import annotations

import numpy as np

from signspot.geometry.contours import from_quads, heights, midline, padded
from signspot.geometry.pictures import Pictures
from signspot.geometry.table import Table
from signspot.layout.lines import chain
from signspot.layout.spines import to_complex, to_points, unit

# In heights.
FARTHEST = 40
WIDEST_SPACE = 1.0  # within one patch of ink
SHORT_LINE = 8  # one of this length has as much say in its own direction as its picture has

SAMPLES = 14  # to a height, so that no stroke slips between two
INK = 0.4  # of the line's own contrast
ROUGHEST = 0.1  # likewise: how far a ground may vary and still be plain


def ink_on_rows(pictures: Pictures, words: Table) -> Table:
    """A box, as high as its line, on each patch of ink in line with the `words`, for as far as their plain ground
    goes on. Its other columns are those of the word that it was sought from."""
    if not len(words):
        return words
    order, starts = chain(words.picture, words.contour)
    words, stops = words[order], np.append(starts[1:], len(words))
    middles = to_complex(midline(words.contour))
    tall = np.add.reduceat(heights(words.contour), starts) / (stops - starts)
    ahead = _row_directions(words.picture[starts], (middles[stops - 1, -1] - middles[starts, 0]) / tall.clip(1))

    ends = words[np.concatenate([starts, stops - 1])]
    ground, contrast, plain = _grounds(pictures, ends)
    outward = np.concatenate([-ahead, ahead])[plain]
    tips = np.concatenate([middles[starts, 0], middles[stops - 1, -1]])[plain]
    ends, tall, ahead = ends[plain], np.tile(tall, 2)[plain], np.tile(ahead, 2)[plain]

    points = to_points(tips[:, None] + (outward * tall / SAMPLES)[:, None] * np.arange(FARTHEST * SAMPLES))
    inked = _distances(pictures.colours(ends.picture, points), ground[plain]) > INK * contrast[plain, None]
    # A whole height without any ground is past the board's edge. So is the picture's.
    solid = inked.reshape(-1, FARTHEST, SAMPLES).all(2)
    outside = ((points[:, ::SAMPLES] < 0) | (points[:, ::SAMPLES] > pictures.sizes[ends.picture, None])).any(2)
    solid[:, :-1] |= solid[:, 1:]
    rays, at = np.nonzero(inked & ((solid | outside).cumsum(1) == 0).repeat(SAMPLES, 1))

    firsts = np.flatnonzero((np.diff(rays, prepend=-1) != 0) | (np.diff(at, prepend=0) > WIDEST_SPACE * SAMPLES))
    rays, near, far = rays[firsts], at[firsts] / SAMPLES, np.maximum.reduceat(at, firsts) / SAMPLES
    centres = tips[rays] + (outward * tall)[rays] * (near + far) / 2
    corners = np.array([-1, 1, 1, -1]) * (far - near + 0.5)[:, None] / 2 + np.array([-0.5j, -0.5j, 0.5j, 0.5j])
    return ends[rays].with_columns(
        contour=from_quads(to_points(centres[:, None] + corners * (ahead * tall)[rays, None]))
    )


def _row_directions(pictures: np.ndarray, chords: np.ndarray) -> np.ndarray:
    """A short line says little of its own direction, so it leans on its picture's. `chords` are in heights."""
    own = chords * abs(chords)
    usual = unit(np.bincount(pictures, own.real) + 1j * np.bincount(pictures, own.imag))
    return unit(own + SHORT_LINE**2 * usual[pictures])


def _grounds(pictures: Pictures, words: Table) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The colour around each word, how far its ink is from that, and whether the ground is plain."""
    around, inside = padded(words.contour, 0.08), padded(words.contour, -0.4)
    colours = pictures.colours(words.picture, np.concatenate([around, inside], 1))
    ground = np.sort(colours[:, : around.shape[1]], 1)[:, around.shape[1] // 2]
    outer, inner = np.split(_distances(colours, ground), 2, 1)
    return ground, inner.max(1), np.sort(outer, 1)[:, outer.shape[1] // 2] < ROUGHEST * inner.max(1)


def _distances(colours: np.ndarray, grounds: np.ndarray) -> np.ndarray:
    red, green, blue = (abs(colours[..., at].astype(np.int16) - grounds[:, at, None]) for at in range(3))
    return np.maximum(np.maximum(red, green), blue)
