"""What the detector should give for one training picture."""

from __future__ import annotations

import cv2
import numpy as np

from signspot.geometry.contours import EDGE_POINTS, edges, from_box, from_edges, heights, lengths

MAX_WORDS = 256  # on one picture; any more are left out of the losses
MIN_HEIGHT, MIN_LENGTH = 5.5, 2.5
INSET = 0.25  # DB's kernel is the word less this share of its short side, all round
THRESHOLD_BANDS = ((36, 1.0), (50, 0.66), (64, 0.33))  # DB's threshold in hundredths, by nearness to the outline
SUBPIXEL_BITS = 4
ABSENT = from_box(-3000, -3000, -2960, -2980)


def _half_size(points: np.ndarray) -> np.ndarray:
    return np.round((points / 2 - 0.5) * 2**SUBPIXEL_BITS).astype(np.int32)


def kernels_of(contours: np.ndarray, insets: np.ndarray) -> np.ndarray:
    inwards = (contours[:, ::-1] - contours) * (insets / heights(contours))[:, None, None]
    ends = insets / lengths(contours)
    along = np.linspace(ends, 1 - ends, EDGE_POINTS, axis=1) * (EDGE_POINTS - 1)
    blend = np.clip(1 - np.abs(along[..., None] - np.arange(EDGE_POINTS)), 0, 1)
    top, bottom = edges(contours + inwards)
    return from_edges(blend @ top, blend @ bottom)


def make_targets(contours: np.ndarray, cared: np.ndarray, size: int) -> dict[str, np.ndarray]:
    """`maps` holds DB's kernel, threshold and ignored regions at stride 2; `unsure` is CT-Net's ignored cells."""
    inside = ((contours > -3) & (contours < size + 3)).all(2).mean(1)
    contours, cared, inside = contours[inside > 0], cared[inside > 0], inside[inside > 0]
    cared = cared & (heights(contours) >= MIN_HEIGHT) & (lengths(contours) >= MIN_LENGTH)
    kernel, threshold, ignored = maps = np.zeros((3, size // 2, size // 2), np.uint8)
    outlines = _half_size(contours)
    for outline in outlines[~cared]:
        cv2.fillPoly(ignored, [outline], (1,), shift=SUBPIXEL_BITS)
        cv2.polylines(ignored, [outline], True, (1,), 3, shift=SUBPIXEL_BITS)
    insets = INSET * np.minimum(lengths(contours), heights(contours))[cared]
    for outline in _half_size(kernels_of(contours[cared], insets)):
        cv2.fillPoly(kernel, [outline], (1,), shift=SUBPIXEL_BITS)
    coarse = np.ascontiguousarray(outlines[cared][:, [*range(0, 16, 3), *range(16, 32, 3)]])
    for level, share in THRESHOLD_BANDS:
        for outline, inset in zip(coarse, insets, strict=True):
            cv2.polylines(threshold, [outline], True, (level,), max(round(inset * share), 1), shift=SUBPIXEL_BITS)

    whole = np.flatnonzero(cared & (inside > 0.85))[:MAX_WORDS]
    unsure = ignored.copy()  # a contour cannot be learnt from a word that the picture's edge cuts
    for index in np.setdiff1d(np.flatnonzero(cared), whole):
        cv2.fillPoly(unsure, [outlines[index]], (1,), shift=SUBPIXEL_BITS)
    truth = np.tile(ABSENT, (MAX_WORDS, 1, 1))
    truth[: len(whole)] = contours[whole]
    return {"maps": maps, "unsure": unsure[2::4, 2::4], "truth": truth, "valid": np.arange(MAX_WORDS) < len(whole)}
