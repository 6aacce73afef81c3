"""What every detector is given, and what it answers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from signspot.networks.interface import Networks, Tensors
from signspot.networks.weights import Thresholds


class Seen(NamedTuple):
    """The trunk's outputs for some sheets."""

    networks: Networks
    calls: list[Tensors]

    def of_each_sheet(self, output: str) -> list[Any]:
        """Each with a first axis of one."""
        return [call[output][row : row + 1] for call in self.calls for row in range(len(call["scores"]))]


class Outlines(NamedTuple):
    sheets: np.ndarray  # ascending
    contours: np.ndarray  # in the sheet's pixels
    scores: np.ndarray  # 0 for a mere hint of where to look closer


@dataclass(frozen=True)
class Detector:
    """The fields after `graph` are its settings in the manifest."""

    graph: str
    judge: str  # names the coefficients that suit its outlines
    trust: float  # in an outline of its own that the stages have seen, and that no other detector confirms

    has_stages: ClassVar[bool] = False  # they then refine and re-score every detector's outlines, so scores compare

    def outlines(self, seen: Seen, thresholds: Thresholds) -> Outlines:
        raise NotImplementedError

    def overflows(self, seen: Seen, thresholds: Thresholds) -> set[int]:
        """The sheets that hold more words than it can list."""
        return set()

    def belief(self, seen: Seen, sheets: np.ndarray, contours: np.ndarray) -> np.ndarray | None:
        """That each contour, whoever found it, lies on text. None if it has no map to tell by."""
        return None
