"""Scores a whole split, by reading its images or from a file of results."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm

from signspot.index.stored import read_records
from signspot_client import BadOptionError, Line, Page, Result, Word
from signspot_client.saved import Fields
from signspot_training.evaluation.metrics import Tally
from signspot_training.evaluation.splits import Split


def score_results(split: Split, results: Iterable[Result]) -> dict[str, float]:
    """`results` follow the order of the split's images."""
    tally = Tally()
    shown = tqdm(results, total=len(split.labels), unit="image", delay=2, leave=False, disable=None)
    for image, result in zip(split.labels, shown, strict=True):
        if not isinstance(result, Page):
            raise BadOptionError(f"{image}: {result.error}")
        split.score(tally, image, result.words)
    return tally.figures()


def score_file(split: Split, path: Path) -> dict[str, float]:
    """Scores the images that the JSON Lines at `path` name. One with an error counts as read wrong."""
    images, tally = {image.name: image for image in split.labels}, Tally()
    for result, _, place in read_records(path, _completed):
        name = Path(result.source).name
        if name not in images:
            raise BadOptionError(f"{place}: {name} is not in the split, or is named twice")
        words, lines = (result.words, result.lines) if isinstance(result, Page) else ((), ())
        if split.kind in ("page", "menu") and lines and _text(lines) != _text(words):
            # Another spotter may give its reading order in these alone.
            words = tuple(Word(line.text, line.confidence, line.polygon) for line in lines)
        split.score(tally, images.pop(name), words)
    return tally.figures()


def _completed(fields: Fields) -> Fields:
    """Another spotter need give only the source and the texts."""
    blank = {"confidence": 1, "polygon": [[0, 0]]}
    words = [blank | word for word in fields.get("words", [])]
    lines = [blank | {"words": []} | line for line in fields.get("lines", [])]
    return {"page": 1, "width": 1, "height": 1} | fields | {"words": words, "lines": lines}


def _text(parts: Iterable[Word | Line]) -> str:
    return " ".join(part.text for part in parts)
