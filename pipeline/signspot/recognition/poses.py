"""The ways in which an outline may read: from either end, along its other axis, or as stacked letters."""

from __future__ import annotations

import numpy as np

from signspot.geometry.contours import aspects, directions, half_turn, heights, lengths, quarter_turn
from signspot.geometry.overlaps import ranks
from signspot.geometry.pictures import Pictures
from signspot.geometry.table import Table
from signspot.networks.weights import Thresholds
from signspot.recognition.lexicon import shipped_lexicon
from signspot.recognition.stacked import stacks

STEEP = 0.45  # the cosine of a word's slope, below which "left to right" means nothing
SQUAT = 1.8  # the detector may take the wrong axis for an outline shorter than this, in heights
PLAIN_HEIGHT = 28  # pixels. A sure outline this high has no other excuse for reading badly
WITNESSES = 6
SAME_LENGTH = 0.2  # a stack this near to the length of its tallest piece is a pose of that piece


def usual_poses(outlines: Table) -> Table:
    """Each outline as it most likely runs, with no line read yet.

    A level word is taken to run to the right, whatever the detector thinks, and a squat one to be level.
    """
    contours, rightward = outlines.contour, directions(outlines.contour)[:, 0]
    steep = np.abs(rightward) < STEEP
    sideways = steep & (aspects(contours) < SQUAT)
    flip = np.where(steep, outlines.upside_down > 0.5, rightward < 0)
    upside_down = np.where(sideways, 0.5, np.where(flip, 1 - outlines.upside_down, outlines.upside_down))
    if sideways.any():
        contours = np.where(sideways[:, None, None], quarter_turn(contours), contours)
        flip = np.where(sideways, directions(contours)[:, 0] < 0, flip)
    return outlines.with_columns(
        contour=np.where(flip[:, None, None], half_turn(contours), contours),
        upside_down=upside_down,
        parted=np.zeros(len(outlines)),
        explained=np.zeros(len(outlines)),
        outlined=np.ones(len(outlines)),
        stack=np.full(len(outlines), None),
    )


def other_poses(pictures: Pictures, usual: Table, rows: np.ndarray, thresholds: Thresholds) -> Table:
    """Those worth reading, now that the `usual` poses have been. Only these `rows` may need any."""
    subjects, usual = len(usual), usual[rows]
    steep = np.abs(directions(usual.contour)[:, 0]) < STEEP
    plain = (usual.score > thresholds.sure_word) & (heights(usual.contour) > PLAIN_HEIGHT)
    suspect = steep | plain | (usual.upside_down > thresholds.maybe_turned)
    in_doubt = ((usual.likelihood < thresholds.reads_well) & suspect) | (usual.upside_down > 0.5)
    # Next to a word that reads well, a word runs the same way.
    doubtful = usual[(in_doubt & (usual.support < thresholds.sure_outline)) | _witnesses(usual, thresholds)]
    squat = doubtful[aspects(doubtful.contour) < SQUAT]
    across = squat.with_columns(contour=quarter_turn(squat.contour), upside_down=np.full(len(squat), 0.5))

    # Turned letters can pass for others, as 204 does for AON, so a stack is tried however well its pieces read.
    stacked = stacks(pictures, usual)
    longer = np.maximum(lengths(usual.contour), heights(usual.contour))[rows.searchsorted(stacked.subject)]
    same = np.abs(np.log(lengths(stacked.contour) / longer)) < SAME_LENGTH
    subject = np.where(same, stacked.subject, subjects + np.arange(len(stacked)))
    stacked = stacked.with_columns(subject=subject, upside_down=np.zeros(len(stacked)))
    others = Table.join([_reversed(doubtful), across, _reversed(across), stacked])
    return others.with_columns(parted=np.zeros(len(others)))


def without_parts(others: Table, usual: Table) -> Table:
    """A pose that shows only a part of a word may read better than the whole does."""
    wholes = dict(zip(usual.subject.tolist(), usual.options[:, 0], strict=True))
    pairs = zip(others.options[:, 0], (wholes.get(subject, "") for subject in others.subject.tolist()), strict=True)
    return others[np.array([text == whole or text not in whole for text, whole in pairs], bool)]


def _witnesses(usual: Table, thresholds: Thresholds) -> np.ndarray:
    """The surest outlines of each picture that reads badly as a whole. Its words may only seem to be upright."""
    sense = usual.likelihood * shipped_lexicon().traits(usual.options[:, 0]).plausible
    reads_badly = np.bincount(usual.picture, usual.score**2 * (sense - thresholds.picture_reads_well)) < 0
    order, witnesses = np.lexsort((-usual.score, usual.picture)), np.zeros(len(usual), bool)
    witnesses[order[ranks(usual.picture[order]) < WITNESSES]] = True
    return witnesses & reads_badly[usual.picture]


def _reversed(poses: Table) -> Table:
    return poses.with_columns(contour=half_turn(poses.contour), upside_down=1 - poses.upside_down)


def headings(poses: Table) -> np.ndarray:
    """Unit vectors along which each pose's letters follow one another, or would if they were not stacked."""
    stacked = np.array([letters is not None for letters in poses.stack], bool)
    return np.where(stacked[:, None], np.array([1, 0], np.float32), directions(poses.contour))
