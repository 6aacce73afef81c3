"""What the outlines around an outline say about it."""

from __future__ import annotations

import numpy as np
import shapely
from rapidfuzz.fuzz import partial_ratio

from signspot.geometry.contours import directions, heights, midline
from signspot.geometry.polygons import Overlaps
from signspot.recognition.cascade import Reading
from signspot.recognition.lexicon import Lexicon, key_of

READS_AS_PART = 85  # percent alike: a letter that the outline cuts is often misread
NEXT_WORD = 0.8  # how far past a word's end its neighbour is sought, in heights


def wholes_and_fragments(
    regions: np.ndarray, overlaps: Overlaps, readings: list[Reading], lexicon: Lexicon
) -> tuple[np.ndarray, np.ndarray]:
    """Where one outline lies inside another and reads as a part of it, one of them is wrong.

    Returns which are probably several words in one, and which are probably a piece of a word.
    """
    several, fragment = np.zeros(len(regions)), np.zeros(len(regions))
    areas, nested = shapely.area(regions), overlaps.cover > 0.6
    for pair in zip(overlaps.first[nested], overlaps.second[nested], strict=True):
        part, whole = sorted(pair, key=lambda index: areas[index])
        inner, outer = key_of(readings[part].text), key_of(readings[whole].text)
        if len(inner) >= len(outer) or partial_ratio(inner, outer) < READS_AS_PART:
            continue
        rest = outer.replace(inner, "", 1).strip()
        if " " in outer or (not lexicon.zipf(outer) and lexicon.is_plausible(inner) and lexicon.is_plausible(rest)):
            several[whole] = 1
        else:
            fragment[part] = max(fragment[part], readings[whole].likelihood ** (3 / max(len(outer), 3)))
    return several, fragment


def flanks(contours: np.ndarray, regions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of an outline and one that comes just before or after it, at a like height."""
    tall, middles = heights(contours), midline(contours)
    step = directions(contours) * (tall * NEXT_WORD)[:, None]
    probes = shapely.points(np.concatenate([middles[:, 0] - step, middles[:, -1] + step]))
    own, other = shapely.STRtree(regions).query(probes, "intersects")
    own %= max(len(contours), 1)
    beside = ~shapely.intersects_xy(regions[other], *middles[own, 7].T)
    beside &= (tall[own] < 1.6 * tall[other]) & (tall[other] < 2.2 * tall[own])
    return own[beside], other[beside]
