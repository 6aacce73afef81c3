"""AVIF, up to our own limit on pixels."""

from __future__ import annotations

from types import SimpleNamespace

from PIL.AvifImagePlugin import AvifImageFile

from signspot.images.limits import MAX_PIXELS


class Avif(AvifImageFile):
    def _open(self) -> None:
        """Pillow would stop its decoder at 44 megapixels, with no word of a limit."""
        super()._open()
        get_frame = self._decoder.get_frame
        self._decoder = SimpleNamespace(get_frame=lambda frame, pillows_limit: get_frame(frame, MAX_PIXELS))
