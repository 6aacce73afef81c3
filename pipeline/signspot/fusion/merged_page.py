"""Makes one page from several members' words."""

from __future__ import annotations

import numpy as np

from signspot.fusion.rules import survivors
from signspot.geometry.contour_fitting import contour_of
from signspot.geometry.contours import POINTS
from signspot.layout.composing import compose_page
from signspot_client import Page, Word


def fused_page(members: list[list[Word]], rule: str, size: tuple[int, int], turns: int = 0) -> Page:
    """The words that survive `rule`, in lines and blocks. The caller gives the page its source and its number.

    `turns` anticlockwise quarter turns would make the picture upright.
    """
    given, fused = [word for words in members for word in words], survivors(members, rule)
    # The paper's rule cuts polygons into any shape, so lines follow the words as they were given.
    contours = np.array([contour_of(np.array(given[index].polygon)) for index in fused]).reshape(-1, POINTS, 2)
    return compose_page(size, contours, list(fused.values()), turns)
