"""What every layout is read into, and the line reader that all text layouts share."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

T = TypeVar("T")


class LabelError(ValueError):
    """A data set cannot be read. The message names the file, and the line where there is one."""


@dataclass(frozen=True, eq=False)
class Label:
    """One region of a photo. `text` is NFC, and empty where the set gives none or the region is ignored."""

    points: np.ndarray
    text: str
    ignored: bool = False


@dataclass(frozen=True)
class Scene:
    image: Path
    words: list[Label]


@dataclass(frozen=True, eq=False)
class WordCrop:
    """A picture of one word. `quad` (4, 2) is where the word lies in it, clockwise from its top left."""

    image: Path
    text: str
    quad: np.ndarray | None = None


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def points_of(numbers: Sequence[object]) -> np.ndarray:
    """Pairs up x1, y1, x2, y2, ..., which may still be text."""
    try:
        values = np.array(numbers, np.float32).ravel()
    except (TypeError, ValueError):
        raise ValueError(f"coordinates must be numbers, not {list(numbers)}") from None
    if not len(values) or len(values) % 2 or not np.isfinite(values).all():
        raise ValueError(f"expected x,y pairs of finite numbers, found {list(numbers)}")
    return values.reshape(-1, 2)


def make_label(points: np.ndarray, text: str, ignored: bool = False) -> Label:
    """A text of `#` alone marks a region to ignore, and only such a region may lack an area."""
    text = clean(text)
    if ignored or set(text) == {"#"}:
        return Label(points, "", True)
    if len(points) < 3:
        raise ValueError(f"a word needs at least three points, found {len(points)}")
    return Label(points, text)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise LabelError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise LabelError(f"{path}: {error.strerror}") from None


def parse_lines(path: Path, parse: Callable[[str], T]) -> list[T]:
    """Applies `parse` to each line that is not blank. Its ValueError gains the file and line."""
    parsed = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                parsed.append(parse(line))
            except ValueError as error:
                raise LabelError(f"{path}:{number}: {error}") from None
    return parsed
