"""Unbending and JPEG decoding in PyTorch, for a GPU. They give what the host's versions give, up to rounding."""

from __future__ import annotations

import io
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from PIL import ExifTags, Image, JpegImagePlugin
from torchvision.io import ImageReadMode, decode_jpeg

from signspot.geometry.unbend import CROP_HEIGHT, blend_weights, grid_between, oversampling, rails_of, unbend
from signspot.images import Decoder, open_pages

JPEG_END = b"\xff\xd9"
MAX_PIXELS = 50_000_000  # a larger photo stays on the host, since every instance shares the GPU's memory


class Device:
    """Keeps the photo in hand on the device, so that it is sent there once at most. Not for several threads."""

    def __init__(self, name: str) -> None:
        self._device = torch.device(name)
        self._on_host: np.ndarray | None = None
        self._photo = torch.empty(0, device=self._device)

    def unbend(self, image: np.ndarray, contours: np.ndarray, width: int) -> Any:
        """The steps only pass crops on to a network, so they stay here."""
        if image.shape[0] * image.shape[1] > MAX_PIXELS:
            return self._send(unbend(image, contours, width))
        if image is not self._on_host:
            self._on_host, self._photo = image, self._send(image)
        crops = self._photo.new_empty(len(contours), CROP_HEIGHT, width, 3)
        factors = oversampling(contours, width, CROP_HEIGHT)
        for over in set(factors.tolist()):
            alike = np.flatnonzero(factors == over)
            rails, across = rails_of(contours[alike], width * over), blend_weights(CROP_HEIGHT * over, 2)
            dense = _bilinear(self._photo, grid_between(self._send(rails), self._send(across)))
            averaged = dense.view(len(alike), CROP_HEIGHT, over, width, over, 3).mean((2, 4))
            crops[self._send(alike)] = averaged.round().to(torch.uint8)
        return crops

    def open_pages(self, data: bytes) -> list[Decoder]:
        """Takes plain JPEGs. The host takes all else, and whatever fails here, so that errors read the same."""
        with suppress(Exception):  # decoders raise every kind on a damaged file
            if _is_plain_jpeg(data):
                encoded = torch.frombuffer(bytearray(data), dtype=torch.uint8)
                photo = decode_jpeg(encoded, ImageReadMode.RGB, self._device).permute(1, 2, 0).contiguous()
                image = photo.cpu().numpy()  # the steps resize on the host
                self._on_host, self._photo = image, photo
                return [lambda: image]
        return open_pages(data)

    def _send(self, array: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(np.require(array, requirements=("C", "W")), device=self._device)


def _is_plain_jpeg(data: bytes) -> bool:
    """Whole, in colour and upright."""
    if not data.endswith(JPEG_END):
        return False
    header: Image.Image = JpegImagePlugin.JpegImageFile(io.BytesIO(data))
    upright = header.getexif().get(ExifTags.Base.Orientation, 1) == 1
    return upright and header.mode == "RGB" and header.width * header.height <= MAX_PIXELS


def _bilinear(photo: torch.Tensor, grid: torch.Tensor) -> torch.Tensor:
    """Not `grid_sample`, which would need a float copy of the whole photo."""
    x, y = grid[..., 0].clamp(0, photo.shape[1] - 1), grid[..., 1].clamp(0, photo.shape[0] - 1)
    left, right = x.floor().long(), x.ceil().long()
    top, bottom = (
        torch.lerp(photo[row, left].float(), photo[row, right].float(), x.frac()[..., None])
        for row in (y.floor().long(), y.ceil().long())
    )
    return torch.lerp(top, bottom, y.frac()[..., None])
