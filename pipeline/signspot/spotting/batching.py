"""Reads pages that are not decoded yet, a batch at a time. A page that fails costs no other its result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, islice

from signspot.geometry.pictures import HostPictures, Pictures
from signspot.images import Decoder
from signspot.spotting.spotter import Spotter
from signspot_client import BadImageError, Failure, Options, Result

MAX_PICTURES = 16
MAX_PIXELS = 12_000_000  # of a batch, unless it is one picture

# Gives the pages that decode, and for the others their errors, by position.
Decode = Callable[[Sequence[Decoder]], tuple[Pictures, dict[int, str]]]


def batch_length(pixels: Iterable[int], most_pixels: int = MAX_PIXELS) -> int:
    """How many pages, from the first on, make the next batch."""
    return max(sum(total <= most_pixels for total in accumulate(islice(pixels, MAX_PICTURES))), 1)


def decode_on_host(pages: Sequence[Decoder]) -> tuple[Pictures, dict[int, str]]:
    images, errors = [], {}
    for index, decode in enumerate(pages):
        try:
            images.append(decode())
        except BadImageError as error:
            errors[index] = str(error)
    return HostPictures(images), errors


def read_batch(
    spotter: Spotter, pages: Sequence[Decoder], options: Options, counts: Counter[str], decode: Decode = decode_on_host
) -> list[Result]:
    """A result for each page, with no source."""
    try:
        pictures, errors = decode(pages)
        spotted = iter(spotter.spot(pictures, options, counts) if len(errors) < len(pages) else ())
    except MemoryError:
        if len(pages) == 1:
            return [Failure("", "not enough memory to read it")]
        return [read_batch(spotter, [page], options, counts, decode)[0] for page in pages]
    return [
        Failure("", errors[index]) if index in errors else page.capture.onto(next(spotted))
        for index, page in enumerate(pages)
    ]
