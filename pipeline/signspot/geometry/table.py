"""The table that the steps hand on: a row for each outline of a batch of pictures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NoReturn

import numpy as np


class Table:
    """Column arrays that cannot be changed. Each step returns a new table, with the columns that it adds."""

    picture: np.ndarray  # its place in the batch
    contour: np.ndarray  # (n, 32, 2), in the picture's pixels

    # Detection
    score: np.ndarray  # the stages' re-score, or a detector's own score where no stage saw the contour
    upside_down: np.ndarray  # the chance that the word starts at the contour's other end
    kernel: np.ndarray  # a detector's mean belief along the contour's middle, or `score` where none has a map
    scale: np.ndarray  # of the view that it was found in
    cut: np.ndarray  # it touches a side of its view that lies inside the picture
    detector: np.ndarray  # the place, among those chosen, of the one that found it
    votes: np.ndarray  # the total standing of the outlines that were merged into it
    promising: np.ndarray  # it is worth reading, whatever lies around it

    # Recognition
    subject: np.ndarray  # the poses of one outline share this number
    stack: np.ndarray  # None, or the contours of the letters that stand one under another in it
    opinions: np.ndarray  # (n, recognizers): None, or log-probabilities (steps, classes)
    options: np.ndarray  # (n, OPTIONS): what it may say, likeliest first, then ""
    seen: np.ndarray  # (n, OPTIONS): each option's mean log-likelihood under the recognizers, then -inf
    on_line: np.ndarray  # (n, OPTIONS): its likelihood under a line reader alone, or 0 if none has read the word
    parted: np.ndarray  # how sure a line reader is of the spaces around it, or 0
    inner: np.ndarray  # (n, 2, 2): the middles of its first and last letters, for a line reader's own words
    outlined: np.ndarray  # 1 if a detector found it, and 0 if only a line reader did
    explained: np.ndarray  # the share of it that a line reader is sure holds other words
    foreign: np.ndarray  # the share of it in which a line reader sees no letter of the alphabet
    likelihood: np.ndarray  # of the first option; 0 if that is no text that can be read

    # Judging
    support: np.ndarray  # how good the best word is that comes just before or after it
    chance: np.ndarray  # by the latest judge: that its pose is right, then that it marks exactly one word
    text: np.ndarray
    confidence: np.ndarray  # that the text is right

    def __init__(self, **columns: np.ndarray) -> None:
        for name, column in columns.items():
            view = self.__dict__[name] = column.view()
            view.setflags(write=False)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a table cannot be changed: `with_columns` gives a new one")

    def __len__(self) -> int:
        return len(self.picture)

    def __getitem__(self, rows: np.ndarray) -> Table:
        """`rows` are indices or a mask."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Table(**{name: column.take(rows, 0) for name, column in vars(self).items()})

    def with_columns(self, **columns: np.ndarray) -> Table:
        return Table(**vars(self) | columns)

    def with_rows(self, rows: np.ndarray, **values: np.ndarray) -> Table:
        """With `values` in these rows of their columns."""
        columns = {name: getattr(self, name).copy() for name in values}
        for name, column in columns.items():
            column[rows] = values[name]
        return self.with_columns(**columns)

    @staticmethod
    def join(parts: Sequence[Table]) -> Table:
        """The rows of all the parts, with the columns of the first."""
        return Table(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in vars(parts[0])})
