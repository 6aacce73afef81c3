"""What is refused, and in which words."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from PIL.Image import DecompressionBombError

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


@contextmanager
def naming_damage(place: str = "") -> Iterator[None]:
    """Decoders raise every kind of exception on a damaged file."""
    try:
        yield
    except BadImageError as error:
        raise BadImageError(f"{place}{error}") from error
    except DecompressionBombError as error:  # of the formats here, a WebP's decoder cannot be kept from checking
        raise BadImageError(f"{place}too many pixels for its format's decoder: save it as a JPEG or PNG") from error
    except MemoryError as error:
        raise BadImageError(f"{place}not enough memory to decode it") from error
    except Exception as error:
        raise BadImageError(f"{place}damaged image: {error}") from error
