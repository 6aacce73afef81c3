"""Writes data sets in the layout that the readers take by default."""

from __future__ import annotations

import shutil
from pathlib import Path

from signspot_training.datasets.labels import Label, Scene


def label_line(label: Label) -> str:
    coordinates = ",".join(f"{round(value, 1):g}" for value in label.points.ravel().tolist())
    return f"{coordinates},{'###' if label.ignored else label.text}\n"


def write_scene(scene: Scene, folder: Path) -> None:
    for part in ("images", "gt"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    shutil.copyfile(scene.image, folder / "images" / scene.image.name)
    (folder / "gt" / f"{scene.image.stem}.txt").write_text("".join(map(label_line, scene.words)), "utf-8")
