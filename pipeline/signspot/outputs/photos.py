"""Finds the pixels of a result again, for the outputs that show them."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from signspot_client import BadImageError, Page
from signspot_client.sources import is_encoded, load_bytes

if TYPE_CHECKING:
    import numpy as np
    from PIL import Image

    from signspot.images import Decoder
    from signspot.images.frames import Video
    from signspot.images.lasting import FileData
    from signspot.images.sources import Source

MAX_SIDE = 65_000  # about the most that a JPEG can have


class Photos:
    """Results hold no pixels, so that they stay small and are the same from a server."""

    def __init__(
        self, in_memory: Mapping[str, Source] | None = None, on_missing: Callable[[Page], None] = lambda page: None
    ) -> None:
        """`in_memory` has the sources that cannot be opened again by name."""
        self._in_memory, self._on_missing = in_memory or {}, on_missing
        self._contents: dict[str, bytes] = {}  # these hold only the latest source
        self._open: dict[str, list[Decoder]] = {}
        self._videos: dict[str, Video] = {}

    def picture(self, page: Page, max_pixels: int) -> Image.Image:
        """The page, scaled down to fit. It is blank if its pixels are missing."""
        import cv2
        from PIL import Image

        scale = min(1, math.sqrt(max_pixels / (page.width * page.height)), MAX_SIDE / max(page.width, page.height))
        size = max(round(page.width * scale), 1), max(round(page.height * scale), 1)
        if (pixels := self.pixels(page)) is None:
            return Image.new("RGB", size, "whitesmoke")
        return Image.fromarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))

    def pixels(self, page: Page) -> np.ndarray | None:
        """None if the file is gone, or is no longer the one that was read."""
        with suppress(BadImageError, IndexError):
            if page.seconds is None:
                pixels = self._pages(page.source)[page.page - 1]()
            else:
                pixels = self._video(page.source).frame_at(page.seconds).pixels()
            if pixels.shape[:2] == (page.height, page.width):
                return pixels
        self._on_missing(page)
        return None

    def content(self, name: str) -> bytes:
        """The source's file. It is empty if there is none, or if it is a video."""
        from signspot.images.sources import is_video_source

        if name not in self._contents:
            source, self._contents, self._open = self._in_memory.get(name, name), {name: b""}, {}
            # A pipe has been read dry, and opening it again would wait for ever.
            with suppress(BadImageError, OSError):
                if is_encoded(source) and (isinstance(source, bytes) or Path(source).is_file()):
                    self._contents[name] = b"" if is_video_source(source) else load_bytes(source)
        return self._contents[name]

    def pdf(self, name: str) -> FileData | None:
        """The source, if it is a PDF."""
        from signspot.images.formats import is_pdf
        from signspot.images.lasting import LastingPath, pdf_on_disk

        source = self._in_memory.get(name, name)
        with suppress(BadImageError):
            if isinstance(source, str | os.PathLike):
                return pdf_on_disk(LastingPath(os.fspath(source)))
        return content if is_pdf(content := self.content(name)) else None

    def _pages(self, name: str) -> list[Decoder]:
        from signspot.images.sources import open_source

        if name not in self._open:
            source = self._in_memory.get(name, name)
            self._open = {name: open_source(self.content(name) if is_encoded(source) else source)}
        return self._open[name]

    def _video(self, name: str) -> Video:
        from signspot.images.frames import Video
        from signspot.images.sources import is_video_source

        if name not in self._videos:
            if not is_video_source(source := self._in_memory.get(name, name)):
                raise BadImageError("not a video")
            self._videos = {name: Video(source)}
        return self._videos[name]
