"""The images of a data set."""

from __future__ import annotations

import unicodedata
from pathlib import Path, PureWindowsPath

import numpy as np

from signspot.images.formats import SUFFIXES
from signspot.images.limits import naming_damage
from signspot.images.rasters import decode_raster
from signspot_client.sources import load_bytes

IMAGE_SUFFIXES = SUFFIXES - {".pdf"}


def list_images(folder: Path) -> list[Path]:
    return sorted(p for p in folder.iterdir() if p.suffix.lower() in IMAGE_SUFFIXES and not p.name.startswith("."))


def find_image(name: str, folder: Path) -> Path:
    """Labelling tools write paths from wherever they ran, so ever shorter endings of `name` are tried in `folder`."""
    for form in (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)):
        parts = PureWindowsPath(form.strip()).parts
        for path in (folder / form.strip(), *(folder.joinpath(*parts[skip:]) for skip in range(len(parts)))):
            if path.is_file():
                return path
    raise ValueError(f"no image {name} in {folder}")


def load_pixels(path: Path, as_displayed: bool = False) -> np.ndarray:
    """RGB. The public sets label the pixels as stored, whatever rotation EXIF asks for."""
    with naming_damage(f"{path}: "):
        return decode_raster(load_bytes(path), as_displayed)
