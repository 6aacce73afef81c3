"""Writes data sets in the layouts that the readers take by default."""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from signspot.geometry.contour_fitting import contour_of
from signspot.geometry.contours import heights, lengths
from signspot.geometry.pictures import unbend
from signspot.labels.icdar import TEXT_MARK
from signspot_client import BadOptionError
from signspot_training.datasets.image_files import load_pixels
from signspot_training.datasets.labels import Label, Scene
from signspot_training.datasets.words import INDEX

MAX_CROP_HEIGHT = 128


def _label_line(label: Label) -> str:
    coordinates = ",".join(f"{value:.1f}".removesuffix(".0") for value in label.points.ravel().tolist())
    could_join_points = len(label.points) != 4 and label.text[:1].isdigit()  # "250,500" may be a price
    marked = could_join_points or "," in label.text or label.text.startswith(("#", '"'))
    text = TEXT_MARK + label.text if marked else label.text
    return f"{coordinates},{'###' if label.ignored else text}\n"


def _save(image: np.ndarray, path: Path) -> None:
    path.write_bytes(cv2.imencode(path.suffix, image[..., ::-1])[1].tobytes())


def unique_names(scenes: list[Scene]) -> list[str]:
    """The photos' own stems, numbered where photos of different folders share one."""
    stems = [scene.image.stem.removeprefix("gt_").removeprefix("poly_gt_") for scene in scenes]
    if len({stem.casefold() for stem in stems}) == len(stems):
        return stems
    return [f"{number}_{stem}" for number, stem in enumerate(stems, 1)]


def require_empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise BadOptionError(f"{folder} is not empty")


def write_scene(scene: Scene, name: str, folder: Path) -> None:
    """A photo that was labelled as displayed is stored that way up, so that its labels fit its raw pixels."""
    for part in ("images", "gt"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    if scene.as_displayed and not np.array_equal(shown := scene.pixels(), load_pixels(scene.image)):
        _save(shown, folder / "images" / f"{name}.png")
    else:
        shutil.copyfile(scene.image, folder / "images" / f"{name}{scene.image.suffix}")
    (folder / "gt" / f"{name}.txt").write_text("".join(map(_label_line, scene.words)), "utf-8")


def write_words(scenes: Iterable[tuple[Scene, str]], folder: Path) -> None:
    """Every word that has a text, straightened, at its own resolution."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for scene, name in scenes:
        image = scene.pixels()
        for number, label in enumerate(scene.words, 1):
            if label.text:
                contour = contour_of(label.points)
                size = np.array([lengths(contour), heights(contour)]) / max(heights(contour) / MAX_CROP_HEIGHT, 1)
                _save(
                    unbend(image, contour[None], *size.round().clip(1, 8192).astype(int))[0],
                    folder / f"{name}_{number}.png",
                )
                rows.append(f"{name}_{number}.png\t{label.text}\n")
    (folder / INDEX).write_text("".join(rows), "utf-8")
