"""A picture's words while they are still contours."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import numpy as np

from signspot.geometry.contours import POINTS, section


@dataclass
class Words:
    contours: np.ndarray
    texts: list[str]
    confidences: np.ndarray
    lines: list[list[int]]  # a word that is on no line has been dropped
    evidence: dict[str, np.ndarray] = field(default_factory=dict)  # what the confidences came from

    def split_at_spaces(self) -> Words:
        """An outline that turned out to hold several words is shared between them by their letters."""
        contours, origins, lines = [], [], []
        texts: list[str] = []
        for line in self.lines:
            start = len(texts)
            for index in line:
                contour, text = self.contours[index], self.texts[index]
                for part in re.finditer(r"\S+", text):
                    share = part.start() / len(text), part.end() / len(text)
                    contours.append(contour if part[0] == text else section(contour, *share))
                    texts.append(part[0])
                    origins.append(index)
            lines.append(list(range(start, len(texts))))
        return Words(np.array(contours, np.float32).reshape(-1, POINTS, 2), texts, self.confidences[origins], lines)
