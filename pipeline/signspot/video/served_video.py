"""A server's client that also takes videos."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from signspot.cores import usable_cores
from signspot.images.sources import as_many
from signspot.video.mixed_sources import read_sources
from signspot_client import Client, Result
from signspot_client.sources import Encoded


class VideoClient(Client):
    """Decodes a video in this process, and sends only the frames that are worth reading."""

    def read_all(self, sources: Encoded | Iterable[Encoded]) -> Iterator[Result]:
        return read_sources(as_many(sources), self._read_images, self.options.region, usable_cores())

    def _read_images(self, images: Iterable[Encoded | np.ndarray]) -> Iterator[Result]:
        return super().read_all(_png(image) if isinstance(image, np.ndarray) else image for image in images)


def _png(frame: np.ndarray) -> bytes:
    """It loses nothing, so the results are those of the embedded reader."""
    return cv2.imencode(".png", cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))[1].tobytes()
