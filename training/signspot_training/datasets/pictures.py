"""The images of a data set."""

from __future__ import annotations

import unicodedata
from pathlib import Path, PureWindowsPath

import cv2
import numpy as np

from signspot_client import BadImageError

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff"}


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
    image = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB | (0 if as_displayed else cv2.IMREAD_IGNORE_ORIENTATION))
    if image is None:
        raise BadImageError(f"{path}: not an image")
    return image
