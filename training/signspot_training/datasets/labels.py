"""What every layout is read into, and the line reader that all text layouts share."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from signspot.labels.text_files import read_text
from signspot_client import BadOptionError, SignspotError
from signspot_training.datasets.pictures import load_pixels

T = TypeVar("T")


class LabelError(BadOptionError):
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
    as_displayed: bool = False  # the labels fit the photo once EXIF has turned it

    def pixels(self) -> np.ndarray:
        return load_pixels(self.image, self.as_displayed)


@dataclass(frozen=True, eq=False)
class WordCrop:
    """A picture of one word. `quad` (4, 2) is where the word lies in it, clockwise from its top left."""

    image: Path
    text: str
    quad: np.ndarray | None = None


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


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


@contextmanager
def located(place: str) -> Iterator[None]:
    """Whatever is wrong with the labels read inside becomes a `LabelError` that names `place`."""
    try:
        yield
    except SignspotError:
        raise
    except KeyError as error:
        raise LabelError(f"{place}: {error} is missing") from None
    except (ValueError, TypeError, AttributeError, SyntaxError) as error:
        raise LabelError(f"{place}: {error}") from None


def parse_lines(path: Path, parse: Callable[[str], T]) -> list[T]:
    """Applies `parse` to each line that is not blank."""
    parsed = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            with located(f"{path}:{number}"):
                parsed.append(parse(line))
    return parsed
