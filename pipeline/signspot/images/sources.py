"""What the embedded reader takes as an image."""

from __future__ import annotations

from functools import partial

import numpy as np
from PIL import Image

from signspot.images import Decoder, open_pages
from signspot.images.limits import naming_damage
from signspot.images.pixels import from_array, from_pillow
from signspot_client.sources import Encoded, load_bytes

Source = Encoded | bytearray | memoryview | Image.Image | np.ndarray


def open_source(source: Source) -> list[Decoder]:
    """Like `open_pages`. An image in memory is copied at once, since a video loop goes on to reuse its buffer."""
    if isinstance(source, np.ndarray):
        return [partial(np.asarray, from_array(source.copy()))]
    if isinstance(source, Image.Image):
        with naming_damage():
            return [partial(np.asarray, from_pillow(source))]
    return open_pages(load_bytes(bytes(source) if isinstance(source, bytearray | memoryview) else source))
