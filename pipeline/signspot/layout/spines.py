"""Words as their centre lines and heights, which is all that layout needs of their shapes.

Points are complex numbers throughout this package: dividing an offset by a word's direction gives how far it goes along
the word (the real part) and down across it (the imaginary part).
"""

from __future__ import annotations

import numpy as np
import shapely

from signspot.geometry.contours import edges

KNOTS = slice(None, None, 5)  # four points of an edge follow a word closely enough


class Spines:
    def __init__(self, contours: np.ndarray) -> None:
        self.top, self.bottom = (to_complex(edge[:, KNOTS]) for edge in edges(contours))
        self.knots = (self.top + self.bottom) / 2
        self.height = np.maximum(abs(self.top - self.bottom).mean(1), 1e-3)
        self.start, self.end = self.knots[:, 0], self.knots[:, -1]
        self.chord = self.end - self.start
        self.direction = unit(self.chord)
        # The ends of a short word point anywhere, so they lean on the direction of the whole.
        lean = self.direction * self.height
        self.start_direction = unit(self.knots[:, 1] - self.start + lean)
        self.end_direction = unit(self.end - self.knots[:, 2] + lean)

    def __len__(self) -> int:
        return len(self.height)

    def neighbours(self, pictures: np.ndarray, reach: float) -> np.ndarray:
        """Pairs (2, m), each way round, that include all words of one picture within `reach` heights of each other."""
        x, y, margin = self.knots.real, self.knots.imag, self.height * (reach * 0.6)
        boxes = np.stack([x.min(1) - margin, y.min(1) - margin, x.max(1) + margin, y.max(1) + margin])
        boxes = np.concatenate([np.floor(boxes[:2]), np.ceil(boxes[2:])]).clip(-(2**30), 2**30)
        boxes[::2] += pictures * 2.0**32  # whole numbers, so setting the pictures apart rounds nothing
        shapes = shapely.box(*boxes)
        first, second = shapely.STRtree(shapes).query(shapes)
        # The tree's order depends on the other pictures.
        return np.stack(np.divmod(np.sort((first * len(self) + second)[first != second]), max(len(self), 1)))


def to_complex(points: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(points, float).view(complex)[..., 0]


def to_points(numbers: np.ndarray) -> np.ndarray:
    return np.stack([numbers.real, numbers.imag], -1)


def unit(vectors: np.ndarray) -> np.ndarray:
    """A vector of no length points to the right."""
    vectors = np.where(vectors == 0, 1, vectors)
    return vectors / abs(vectors)
