"""The steps that differ with `--crops`."""

from __future__ import annotations

import numpy as np

from signspot.detection.rounds import outline_crops
from signspot.geometry.contours import from_quads
from signspot.geometry.pictures import Pictures
from signspot.geometry.table import Table
from signspot.recognition.cascade import ALREADY_CUT
from signspot.recognition.poses import other_poses
from signspot.spotting.steps import Steps


class CropSteps(Steps):
    """Each picture is one word, and its frame is the word's outline."""

    framing, text_judge = ALREADY_CUT, "crop"

    def outline(self, pictures: Pictures, chosen: np.ndarray) -> Table:
        ones = np.ones(len(chosen))
        return Table(
            picture=chosen, contour=_frames(pictures, chosen), score=ones, upside_down=0 * ones, promising=ones > 0
        )

    def turns(self, words: Table, pictures: int) -> np.ndarray:
        return np.zeros(pictures, int)

    def choose(self, pictures: Pictures, rivals: Table) -> Table:
        return rivals.with_columns(contour=_frames(pictures, rivals.picture), chance=np.ones(len(rivals)))

    def _read(self, pictures: Pictures, poses: Table) -> Table:
        """No crop is dropped, so each gets every opinion at once."""
        return self._cascade.settle(pictures, super()._read(pictures, poses), np.arange(len(poses)))

    def _other_poses(self, pictures: Pictures, usual: Table) -> Table:
        """A crop that reads badly may also be loose, or hold a bent word."""
        doubtful = np.flatnonzero(usual.likelihood < self._thresholds.crop_reads_well)
        if not len(doubtful):
            return usual[doubtful]
        inside = outline_crops(self._looker, pictures, doubtful)
        inside = usual[inside.picture].with_columns(contour=inside.contour)
        return Table.join([other_poses(pictures, usual, doubtful, self._thresholds), inside])

    def _as_reported(self, words: Table) -> Table:
        return words


def _frames(pictures: Pictures, chosen: np.ndarray) -> np.ndarray:
    return from_quads(pictures.sizes[chosen, None] * np.array([[0, 0], [1, 0], [1, 1], [0, 1]]))
