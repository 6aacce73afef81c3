"""Finds a data set's photos and labels, whatever its layout."""

from __future__ import annotations

import logging
import re
from collections import defaultdict
from pathlib import Path

from signspot_client import BadOptionError
from signspot_training.datasets.image_files import list_images
from signspot_training.datasets.index_formats import read_coco, read_paddle
from signspot_training.datasets.labels import Scene
from signspot_training.datasets.line_formats import SUFFIXES, reader_for

PADDLE_INDEX = "Label.txt"


def read_scenes(path: Path, labels: Path | None = None) -> list[Scene]:
    """`path` is a folder of photos, one with `images/` and `gt/`, or an index file. `labels` may lie elsewhere."""
    for given in (path, labels or path):
        if not given.exists():
            raise BadOptionError(f"{given} does not exist")
    if path.is_file():
        path, labels = path.parent, path
    images = path / "images" if (path / "images").is_dir() else path
    labels = labels or next((place for place in (path / "gt", path / PADDLE_INDEX) if place.exists()), images)
    if labels.is_file():
        scenes = (read_coco if labels.suffix.lower() == ".json" else read_paddle)(labels, images)
    else:
        scenes = _pair(list_images(images), labels)
    if not scenes:
        raise BadOptionError(f"{path} holds no photos")
    return scenes


def _name(path: Path) -> str:
    return re.sub(r"^(poly_)?gt_", "", path.stem)


def _number(path: Path) -> int | None:
    return int(match[1]) if (match := re.fullmatch(r"\D*(\d+)", _name(path))) else None


def _pair(images: list[Path], folder: Path) -> list[Scene]:
    """By name. VinText and CTW1500 only number them alike: im0007.jpg with gt_7.txt, 1001.jpg with 0001001.txt."""
    files = sorted(path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and path.name[0] != ".")
    if images and not files:
        raise BadOptionError(f"{folder} holds no label files: say where they are")
    named = {_name(file) for file in files}
    key = _name if any(_name(image) in named for image in images) else _number
    by_key = defaultdict(list)
    for file in files:
        by_key[key(file)].append(file)
    chosen: dict[Path, Path] = {}
    for image in images:
        found = by_key[key(image)] if key(image) is not None else []
        if len(found) != 1:
            raise BadOptionError(
                f"{image} has {len(found) or 'no'} label files in {folder}; an empty one means no text"
            )
        if found[0] in chosen:
            raise BadOptionError(f"{found[0]} could label both {chosen[found[0]].name} and {image.name}")
        chosen[found[0]] = image
    if images and (unused := [file for file in files if file not in chosen]):
        logging.warning("%d label files in %s have no photo here, such as %s", len(unused), folder, unused[0].name)
    read = reader_for(list(chosen))
    return [Scene(image, read(file)) for file, image in chosen.items()]
