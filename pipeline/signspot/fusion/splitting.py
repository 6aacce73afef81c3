"""Cuts the lines that some spotters give into words, so that they can be fused with other members' words."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from rapidfuzz.distance import Indel

from signspot.fusion.entries import rounded_polygon
from signspot.geometry.contour_fitting import contour_of
from signspot.geometry.contours import edges, midline
from signspot.geometry.polygons import region
from signspot_client import Word

SPACE = 0.4  # of the font's size: signs space their words widely
MIN_LIKENESS = 0.5


class Lettering(NamedTuple):
    """What splitting needs to know about a text."""

    width: Callable[[str], float]  # in an ordinary font of size 1
    plain: Callable[[str], str]  # without its accents, case and punctuation, which spotters get wrong most


def in_words(members: list[tuple[Word, ...]], lettering: Lettering) -> list[list[Word]]:
    """The members' regions, with each line replaced by its words."""
    singles = {word for words in members for word in words if len(word.text.split()) == 1}
    guides = sorted(singles, key=lambda word: (-word.confidence, word.text, word.polygon))
    centres = shapely.STRtree([region(word.polygon).centroid for word in guides])

    def split(line: Word) -> list[Word]:
        if len(line.text.split()) < 2:
            return [line]
        inside = sorted(centres.query(region(line.polygon), "contains"))
        return _split(line, [guides[index] for index in inside], lettering)

    return [[word for line in lines for word in split(line)] for lines in members]


def _split(line: Word, guides: list[Word], lettering: Lettering) -> list[Word]:
    """Cuts where the spaces would fall in an ordinary font, corrected by the words that others found on the line.

    A misread line has the wrong width, and by the font alone its words would fall between theirs, and all be kept.
    """
    points, parts = np.array(line.polygon), line.text.split()
    if len(points) == 4 and np.linalg.norm(points[3] - points[0]) > 1.5 * np.linalg.norm(points[1] - points[0]):
        points = np.roll(points, -1, 0)  # PaddleOCR starts at the top left even if the line runs downwards
    contour = contour_of(points)
    spine = shapely.LineString(midline(contour))
    knots = shapely.line_locate_point(spine, shapely.points(spine.coords))
    widths = np.array([lettering.width(part) for part in parts]) + SPACE
    spans = np.stack([widths.cumsum() - widths, widths.cumsum() - SPACE], 1)
    spans *= spine.length / (spans[-1, 1] or 1)

    reaches = [shapely.line_locate_point(spine, shapely.points(guide.polygon)) for guide in guides]
    guide_spans = np.array([(reach.min(), reach.max()) for reach in reaches]).reshape(-1, 2)
    paired = _pair(
        [*map(lettering.plain, parts)], spans, [lettering.plain(guide.text) for guide in guides], guide_spans
    )
    guessed, seen = spans[sorted(paired)], guide_spans[[paired[part] for part in sorted(paired)]]
    spans = np.interp(spans, [-1e-6, *guessed.ravel(), spine.length + 1e-6], [0, *seen.ravel(), spine.length])

    words = []
    for index, (part, span) in enumerate(zip(parts, spans, strict=True)):
        along = np.linspace(span[0], span[1], 2 if len(points) == 4 else 4)
        top, bottom = (np.stack([np.interp(along, knots, axis) for axis in edge.T], 1) for edge in edges(contour))
        polygon = guides[paired[index]].polygon if index in paired else rounded_polygon(np.vstack([top, bottom[::-1]]))
        words.append(replace(line, text=part, polygon=polygon))
    return words


def _pair(parts: list[str], spans: np.ndarray, guides: list[str], guide_spans: np.ndarray) -> dict[int, int]:
    """For some parts, the guide that is the same word: near it and spelt like it, or in just its place."""
    starts, ends = spans[:, :1], spans[:, 1:]
    shared = np.minimum(ends, guide_spans[:, 1]) - np.maximum(starts, guide_spans[:, 0])
    place = shared / np.maximum(np.maximum(ends, guide_spans[:, 1]) - np.minimum(starts, guide_spans[:, 0]), 1e-6)
    candidates = []
    for part, guide in np.argwhere(place > -0.4).tolist():  # below 0, they lie apart
        spelling = Indel.normalized_similarity(parts[part], guides[guide])
        if max(spelling, place[part, guide]) >= MIN_LIKENESS:
            candidates.append((-2 * spelling - place[part, guide], part, guide))
    paired: dict[int, int] = {}
    centres = guide_spans.mean(1)
    for _, part, guide in sorted(candidates):
        if all((part - other) * (centres[guide] - centres[theirs]) > 0 for other, theirs in paired.items()):
            paired[part] = guide
    return paired
