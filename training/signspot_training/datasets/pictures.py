"""The images of a data set."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from signspot_training.datasets.labels import LabelError

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif"}


def list_images(folder: Path) -> list[Path]:
    return sorted(p for p in folder.iterdir() if p.suffix.lower() in IMAGE_SUFFIXES and not p.name.startswith("."))


def load_pixels(path: Path) -> np.ndarray:
    """RGB as stored: data sets label the raw pixels, whatever rotation EXIF asks for."""
    image = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
    if image is None:
        raise LabelError(f"{path}: not an image")
    return image
