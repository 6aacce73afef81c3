"""Scores a whole split, by reading its images or from a file of results."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from signspot_client import BadOptionError, Page, Result, Word
from signspot_training.datasets.labels import parse_lines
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

    def parse(line: str) -> tuple[Path, list[Word]]:
        try:
            result = json.loads(line)
            name, words = Path(result["source"]).name, result.get("words", [])
            if split.kind in ("page", "menu") and (lines := result.get("lines")) and _text(lines) != _text(words):
                words = lines  # another spotter may give its reading order in these alone
            if name not in images:
                raise ValueError(f"{name} is not in the split, or is named twice")
            return images.pop(name), [Word.from_dict({"confidence": 1, "polygon": [], **word}) for word in words]
        except (KeyError, TypeError) as error:
            raise ValueError(f"not a result of `signspot read --format jsonl`: {error}") from None

    for image, words in parse_lines(path, parse):
        split.score(tally, image, words)
    return tally.figures()


def _text(entries: list[dict[str, Any]]) -> str:
    return " ".join(entry["text"] for entry in entries)
