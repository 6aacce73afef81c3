"""Folders of labelled photos."""

from __future__ import annotations

import math
import re
from pathlib import Path

import numpy as np

from signspot_training.datasets.labels import Label, LabelError, Scene, make_label, parse_lines, points_of

NUMBER = re.compile(r"\s*-?\d+(\.\d+)?\s*")


def quad_line(line: str) -> Label:
    """`x1,y1,...,x4,y4,text`: the text may hold commas."""
    fields = line.split(",", 8)
    if len(fields) < 8:
        raise ValueError("expected x1,y1,...,x4,y4,text")
    return make_label(points_of(fields[:8]), "".join(fields[8:]))


def polygon_line(line: str) -> Label:
    """`x1,y1,...,xn,yn,text`: the last field is always text, even when it is all digits."""
    fields = line.split(",")
    numbers = next((i for i, field in enumerate(fields[:-1]) if not NUMBER.fullmatch(field)), len(fields) - 1)
    count = numbers // 2 * 2
    return make_label(points_of(fields[:count]), ",".join(fields[count:]))


def td500_line(line: str) -> Label:
    """`index difficult x y width height angle`: a box, turned about its centre by radians."""
    _, difficult, x, y, width, height, angle = map(float, line.split())
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (width / 2, height / 2)
    cos, sin = math.cos(angle), math.sin(angle)
    turned = corners @ np.array([[cos, sin], [-sin, cos]]) + (x + width / 2, y + height / 2)
    return make_label(turned.astype(np.float32), "", bool(difficult))


def read_scenes(path: Path) -> list[Scene]:
    """Reads `images/` and `gt/`, in the order of the images' names."""
    if not (path / "images").is_dir() or not (path / "gt").is_dir():
        raise LabelError(f"{path}: expected the folders images and gt")
    scenes = []
    for image in sorted((path / "images").iterdir()):
        names = {f"{image.stem}.txt": polygon_line, f"gt_{image.stem}.txt": quad_line, f"{image.stem}.gt": td500_line}
        name = next((name for name in names if (path / "gt" / name).is_file()), None)
        if name is None:
            raise LabelError(f"{image}: no label file in {path / 'gt'}")
        scenes.append(Scene(image, parse_lines(path / "gt" / name, names[name])))
    return scenes
