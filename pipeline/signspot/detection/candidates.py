"""Outlines that may be words, with the evidence for each."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from signspot.geometry.contours import heights


@dataclass
class Candidates:
    contours: np.ndarray  # (n, 32, 2) in the photo's pixels; the other fields are (n,)
    scores: np.ndarray  # CT-Net's re-score, or a detector's own score where no stage saw the contour
    upside_down: np.ndarray  # the chance that the word starts at the contour's other end
    kernel: np.ndarray  # DB's mean belief along the contour's middle, or `scores` where DB is not a member
    scales: np.ndarray  # of the view that it was found in
    cut: np.ndarray  # it touches a side of its view that lies inside the photo
    members: np.ndarray  # the name of the detector that found it

    @property
    def seen_heights(self) -> np.ndarray:
        """In the pixels of the view that each was found in."""
        return heights(self.contours) * self.scales

    def __len__(self) -> int:
        return len(self.contours)

    def __getitem__(self, index: np.ndarray) -> Candidates:
        return Candidates(*(getattr(self, field.name)[index] for field in fields(self)))

    @classmethod
    def of(cls, contours: np.ndarray, scores: np.ndarray, member: str = "ctnet") -> Candidates:
        zeros = np.zeros(len(contours), np.float32)
        return cls(contours, scores, zeros, scores, zeros + 1, zeros > 0, np.full(len(contours), member))

    @classmethod
    def join(cls, parts: list[Candidates]) -> Candidates:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))
