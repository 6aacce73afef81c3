"""Folders of word crops."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from signspot.labels.regions import points_of
from signspot.labels.text_files import parse_lines
from signspot_client.errors import BadOptionError
from signspot_training.datasets.image_files import find_image
from signspot_training.datasets.labels import WordCrop, clean

INDEX = "labels.tsv"


def holds_words(path: Path) -> bool:
    return (path / INDEX).is_file() or (path.suffix == ".tsv" and path.is_file())


def read_words(path: Path) -> list[WordCrop]:
    """Reads a folder's `labels.tsv`, or such a file itself: `file<TAB>text[<TAB>x1,y1,...,x4,y4]`, unquoted."""
    index = path / INDEX if path.is_dir() else path

    def parse(line: str) -> WordCrop:
        fields = line.split("\t")
        if len(fields) < 2 or any(map(str.strip, fields[3:])):
            raise ValueError("expected a file name, a tab and the text, then optionally a tab and four corners")
        image = find_image(fields[0], index.parent)
        quad = points_of(fields[2].split(",")).astype(np.float32) if fields[2:] and fields[2].strip() else None
        if quad is not None and len(quad) != 4:
            raise ValueError(f"expected four corners, found {len(quad)}")
        return WordCrop(image, clean(fields[1]), quad)

    if not (words := parse_lines(index, parse)):
        raise BadOptionError(f"{index} lists no words")
    return words
