"""A page that has not been decoded yet."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from signspot.images.capture import Capture
from signspot.images.limits import naming_damage
from signspot_client.errors import BadImageError


@dataclass(frozen=True)
class Decoder:
    """Call it, in any thread and as often as needed, for the page's pixels. That may raise `BadImageError`."""

    decode: Callable[[], np.ndarray]
    count_pixels: Callable[[], int]
    place: str = ""  # starts each error's message
    capture: Capture = Capture()  # noqa: RUF009  (it is immutable)

    @classmethod
    def of(cls, picture: np.ndarray) -> Decoder:
        """For a picture that is decoded already."""
        return cls(lambda: picture, lambda: picture.shape[0] * picture.shape[1])

    def __call__(self) -> np.ndarray:
        with naming_damage(self.place):
            return self.decode()

    @property
    def pixels(self) -> int:
        """Width times height, found without decoding. It is 0 if that fails, and calling then says why."""
        try:
            with naming_damage():
                return self.count_pixels()
        except BadImageError:
            return 0
