"""Decodes a batch's JPEGs in one call to nvJPEG. Every other file is decoded on the host and then sent."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torchvision.io import ImageReadMode, decode_jpeg

from signspot.images import Decoder, open_pages
from signspot.images.formats import raster_format
from signspot.images.pixels import FLIPS, orientation_of
from signspot.images.rasters import open_raster
from signspot.serving.device.pictures import DevicePictures
from signspot.serving.device.transfers import finish, sent, started
from signspot_client import BadImageError

JPEG_END = b"\xff\xd9"
FLIPPED_AXES = {None: (), 0: (1,), 1: (2,), -1: (1, 2)}  # of (3, height, width), for OpenCV's codes


@dataclass(frozen=True, kw_only=True)
class Jpeg(Decoder):
    """A page that the device can decode too."""

    data: bytes
    orientation: int


def open_jpegs(data: bytes) -> list[Decoder]:
    """Like `open_pages`. nvJPEG would fill up a cut file, and knows no colour spaces but the two usual ones."""
    pages = open_pages(data)
    if raster_format(data) != "JPEG":
        return pages
    header = open_raster(data)
    whole = header.fp is not None and data.rfind(JPEG_END) >= header.fp.tell()
    if not (whole and (header.mode == "L" or (header.mode == "RGB" and header.info.get("adobe_transform") != 0))):
        return pages
    return [Jpeg(**vars(pages[0]), data=data, orientation=orientation_of(header))]


class DeviceDecoder:
    """A `Decode` for `read_batch`. Adds to `counts`: device_decodes, device_decode_failures."""

    def __init__(self, device: str, counts: Counter[str], warn: Callable[[str], None]) -> None:
        self._device, self._counts, self._warn = started(device), counts, warn

    def __call__(self, pages: Sequence[Decoder]) -> tuple[DevicePictures, dict[int, str]]:
        decoded = iter(self._decoded([page for page in pages if isinstance(page, Jpeg)]))
        pictures, errors = [], {}
        for index, page in enumerate(pages):
            planes = next(decoded) if isinstance(page, Jpeg) else None
            try:
                pictures.append(sent(page(), self._device).permute(2, 0, 1) if planes is None else planes)
            except BadImageError as error:
                errors[index] = str(error)
        return DevicePictures(pictures, self._device), errors

    def _decoded(self, jpegs: list[Jpeg]) -> list[torch.Tensor | None]:
        """None for a file that fails. The host then reads it after all, or says what is wrong with it."""
        if not jpegs:
            return []
        finish(self._device)  # the decoder writes on a stream of its own, into memory that may just have been freed
        try:
            with warnings.catch_warnings(
                action="ignore"
            ):  # that bytes are read-only, and that the decoder is deprecated
                files = [torch.frombuffer(jpeg.data, dtype=torch.uint8) for jpeg in jpegs]
                pictures = decode_jpeg(files, ImageReadMode.RGB, self._device)
        except RuntimeError as error:
            if len(jpegs) > 1:  # one bad file fails the whole call
                return [self._decoded([jpeg])[0] for jpeg in jpegs]
            self._counts["device_decode_failures"] += 1
            self._warn(f"a JPEG could not be decoded on {self._device}, and goes to the host: {error}")
            return [None]
        self._counts["device_decodes"] += len(jpegs)
        return [_upright(planes, jpeg.orientation) for planes, jpeg in zip(pictures, jpegs, strict=True)]


def _upright(planes: torch.Tensor, orientation: int) -> torch.Tensor:
    planes, axes = planes.transpose(1, 2) if orientation >= 5 else planes, FLIPPED_AXES[FLIPS[orientation]]
    return planes.flip(axes) if axes else planes
