"""What is refused, and in which words."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from PIL import Image

from signspot_client.errors import BadImageError

MAX_PIXELS = 210_000_000  # the largest phone cameras take 200 megapixels
MAX_PAGES = 2000


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise BadImageError(f"{width}x{height} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels")
    if width < 1 or height < 1:
        raise BadImageError("the image has no pixels")


def check_page_count(count: int) -> None:
    if count > MAX_PAGES:
        raise BadImageError(f"more pages than the limit of {MAX_PAGES}: split the file")


_ours = ContextVar("signspot is decoding", default=False)
_pillows_check = Image._decompression_bomb_check


def _check_for_pillow(size: tuple[int, int], **options: bool) -> None:
    if _ours.get():
        check_size(max(size[0], 1), max(size[1], 1))
    else:
        _pillows_check(size, **options)


# Pillow's limit is below a phone's photo, and its only public switch is for the whole process. Its decoders all ask
# this function, which stays as it was for any other caller.
Image._decompression_bomb_check = _check_for_pillow


@contextmanager
def our_pixel_limit() -> Iterator[None]:
    """In place of Pillow's, for this thread only."""
    token = _ours.set(True)
    try:
        yield
    finally:
        _ours.reset(token)


@contextmanager
def naming_damage(place: str = "", kind: str = "image") -> Iterator[None]:
    """Decoders raise every kind of exception on a damaged file."""
    try:
        with our_pixel_limit():
            yield
    except BadImageError as error:
        raise BadImageError(f"{place}{error}") from error
    except MemoryError as error:
        raise BadImageError(f"{place}not enough memory to decode it") from error
    except Exception as error:
        raise BadImageError(f"{place}damaged {kind}: {error}") from error
