"""Finds the pixels of a result again, for the outputs that show them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from signspot_client import BadImageError, Page

if TYPE_CHECKING:
    from PIL import Image

    from signspot.images import Decoder
    from signspot.images.sources import Source

MAX_SIDE = 65_000  # about the most that a JPEG can have


class Photos:
    """Results hold no pixels, so that they stay small and are the same from a server."""

    def __init__(self, in_memory: Mapping[str, Source] | None = None) -> None:
        """`in_memory` has the sources that cannot be opened again by name."""
        self._in_memory = in_memory or {}
        self._open: dict[str, list[Decoder]] = {}

    def picture(self, page: Page, max_pixels: int) -> Image.Image:
        """The page, scaled down to fit. It is blank if the file is gone or is no longer the one that was read."""
        import cv2
        from PIL import Image

        scale = min(1, math.sqrt(max_pixels / (page.width * page.height)), MAX_SIDE / max(page.width, page.height))
        size = max(round(page.width * scale), 1), max(round(page.height * scale), 1)
        with suppress(BadImageError, IndexError):
            pixels = self._pages(page.source)[page.page - 1]()
            if pixels.shape[:2] == (page.height, page.width):
                return Image.fromarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
        return Image.new("RGB", size, "whitesmoke")

    def _pages(self, name: str) -> list[Decoder]:
        from signspot.images.sources import open_source

        if name not in self._open:
            source = self._in_memory.get(name, name)
            # A pipe has been read dry, and opening it again would wait for ever.
            self._open = {name: [] if isinstance(source, str) and not Path(source).is_file() else open_source(source)}
        return self._open[name]
