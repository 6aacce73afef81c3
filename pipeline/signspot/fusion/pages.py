"""Makes one page from the members' entries for an image."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from signspot.fusion.rules import survivors
from signspot.fusion.splitting import in_words
from signspot.geometry.contour_fitting import contour_of
from signspot.geometry.contours import POINTS
from signspot.images.sources import open_source
from signspot.labels.entries import Entry
from signspot.layout.composing import compose_page
from signspot_client import BadImageError, Failure, Result


def fused_page(entries: list[Entry], rule: str, image: str | None = None) -> Result:
    """`image` is the file that was read, if it is known. It gives the size where no member does."""
    source, number = image or best_name(entries), entries[0].page
    sizes = {entry.size for entry in entries if entry.size}
    if len(sizes) > 1:
        return Failure(source, f"the members saw it at different sizes: {' and '.join(map(str, sorted(sizes)))}")
    members = in_words([entry.words for entry in entries])
    given = [word for words in members for word in words]
    if sizes:
        size = sizes.pop()
    elif image:
        try:
            size = _size_of(image, number)
        except BadImageError as error:
            return Failure(source, str(error))
    else:
        right, bottom = np.max([(1, 1), *(point for word in given for point in word.polygon)], 0)
        size = math.ceil(right), math.ceil(bottom)
    fused = survivors(members, rule)
    # The paper's rule cuts polygons into any shape, so lines follow the words as they were given.
    contours = np.array([contour_of(np.array(given[index].polygon)) for index in fused]).reshape(-1, POINTS, 2)
    return replace(compose_page(size, contours, list(fused.values())), source=source, page=number)


def best_name(entries: list[Entry]) -> str:
    """signspot's own results have the path as it was given; other members often have less of it."""
    return max(entries, key=lambda entry: (entry.size is not None, len(entry.source), entry.source)).source


def _size_of(image: str, number: int) -> tuple[int, int]:
    pages = open_source(image)
    if not 1 <= number <= len(pages):
        raise BadImageError(f"it has no page {number}")
    height, width = pages[number - 1]().shape[:2]
    return width, height
