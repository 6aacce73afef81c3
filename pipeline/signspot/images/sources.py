"""What the embedded reader takes as an image."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeGuard

import numpy as np
from PIL import Image

from signspot.images import Decoder, open_pages
from signspot.images.exif import capture_of
from signspot.images.formats import HEAD_BYTES, is_video
from signspot.images.lasting import pdf_on_disk
from signspot.images.limits import naming_damage
from signspot.images.pixels import from_array, from_pillow
from signspot_client.sources import Encoded, load_bytes

VideoSource = Encoded | bytearray | memoryview
Source = VideoSource | Image.Image | np.ndarray


def open_source(source: Source) -> list[Decoder]:
    """Like `open_pages`. An image in memory is copied at once, since a video loop goes on to reuse its buffer."""
    if isinstance(source, np.ndarray):
        return [Decoder.of(from_array(source.copy()))]
    if isinstance(source, Image.Image):
        with naming_damage():
            return [replace(Decoder.of(from_pillow(source)), capture=capture_of(source))]
    encoded = bytes(source) if isinstance(source, bytearray | memoryview) else source
    return open_pages(pdf_on_disk(encoded) or load_bytes(encoded))


def as_many(sources: Source | Iterable[Source]) -> Iterable[Source]:
    """Or one path would be read letter by letter, and one array row by row. An array of four axes is a batch."""
    if isinstance(sources, np.ndarray):
        return sources if sources.ndim == 4 else [sources]
    if isinstance(sources, str | os.PathLike | bytes | bytearray | memoryview | Image.Image):
        return [sources]
    return sources


def is_video_source(source: object) -> TypeGuard[VideoSource]:
    """Whether it is a video's path or content. A pipe is not looked into, since that would take its first bytes."""
    if isinstance(source, bytes | bytearray | memoryview):
        return is_video(bytes(source[:HEAD_BYTES]))
    try:
        if not (isinstance(source, str | os.PathLike) and Path(source).is_file()):
            return False
        with Path(source).open("rb") as file:
            return is_video(file.read(HEAD_BYTES))
    except OSError:  # reading it as an image will say why
        return False
