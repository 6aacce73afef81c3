"""Pictures without text, to write on."""

from __future__ import annotations

from pathlib import Path
from random import Random

import cv2
import numpy as np

from signspot_training.datasets.image_files import list_images, load_pixels


class Backgrounds:
    """Parts of the photos in a folder; without one, clouds of colour."""

    def __init__(self, folder: Path | None) -> None:
        if folder is None:
            noise = np.random.default_rng(0)
            clouds = (noise.integers(0, 256, (n, n, 3), np.uint8) for n in range(2, 50))
            self._photos = [cv2.resize(cloud, (320, 320), interpolation=cv2.INTER_CUBIC) for cloud in clouds]
        else:
            self._photos = [load_pixels(path) for path in list_images(folder)]
        if not self._photos:
            raise ValueError(f"{folder} holds no images")

    def patch(self, rng: Random, width: int, height: int, least: float = 0.08) -> np.ndarray:
        """A part that spans at least the share `least` of a photo's sides."""
        photo = rng.choice(self._photos)
        share = least ** rng.random()
        rows, columns = (max(round(side * share), 1) for side in photo.shape[:2])
        top, left = rng.randint(0, photo.shape[0] - rows), rng.randint(0, photo.shape[1] - columns)
        return cv2.resize(photo[top : top + rows, left : left + columns], (width, height))

    def band(self, rng: Random, width: int, height: int) -> np.ndarray:
        """Parts of two photos side by side, in their own proportions."""
        halves = []
        for photo in rng.choices(self._photos, k=2):
            columns = max(round(photo.shape[1] * 0.25 ** rng.random()), 1)
            rows = min(max(2 * columns * height // width, 1), len(photo))
            top, left = rng.randint(0, len(photo) - rows), rng.randint(0, photo.shape[1] - columns)
            halves.append(cv2.resize(photo[top : top + rows, left : left + columns], (width // 2, height)))
        return np.concatenate(halves, 1)
