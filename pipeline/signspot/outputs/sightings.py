"""Decides which sightings in nearby photos are of one sign. A wrong merge hides a sign, so doubt parts them."""

from __future__ import annotations

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from rapidfuzz.distance import OSA

from signspot.index.globe import RADIUS, Cell, Circle, cell_of, point_of
from signspot_client import Location

NEARBY = 50  # metres between cameras: a sign is legible from some way off, and a phone's position is rough in a street
MOST_UNEXPLAINED = 0.1  # of the lesser sighting's letters, each weighed by its confidence
LEAST_SHARED = 0.5  # of the greater sighting's letters, unless the two have one name
SURE = 0.9  # two such words that differ by a letter are different words, unless they are long
LONG_WORD = 6
DOUBTFUL = 0.5  # a word below this is no evidence of a difference
KEY_LETTERS, MOST_BY_KEY, MOST_COMPARED = 3, 50, 10  # these bound the work where many photos have one position


class Sighting(NamedTuple):
    order: int
    view: str  # two sightings in one view are two signs
    location: Location
    words: list[tuple[str, float]]  # bare, each with its confidence
    name: str  # its bare letters
    properties: dict[str, Any]

    @property
    def weight(self) -> float:
        """About how many letters were read right."""
        return sum(len(word) * confidence for word, confidence in self.words)


@dataclass(eq=False)
class _Sign:
    circle: Circle
    best: Sighting
    sightings: list[Sighting]
    views: set[str]
    keys: set[tuple[Cell, str]]


def grouped(sightings: Iterable[Sighting]) -> Iterator[list[Sighting]]:
    """They must come from south to north, so that only a narrow band of signs is held. Each group's best is first."""
    band: deque[_Sign] = deque()
    by_cell: dict[Cell, dict[str, dict[_Sign, None]]] = defaultdict(dict)

    def done() -> list[Sighting]:
        sign = band.popleft()
        for cell, key in sign.keys:
            del by_cell[cell][key][sign]
            if not by_cell[cell][key]:
                del by_cell[cell][key]
            if not by_cell[cell]:
                del by_cell[cell]
        return sorted(sign.sightings, key=lambda sighting: (-sighting.weight, sighting.order))

    for sighting in sightings:
        south = sighting.location.latitude - math.degrees(NEARBY / RADIUS)
        while band and band[0].sightings[0].location.latitude < south:
            yield done()
        around = Circle(point_of(sighting.location), NEARBY)
        keys = {key for word, _ in sighting.words for key in (word[:KEY_LETTERS], word[-KEY_LETTERS:])}
        cells = [by_cell[cell] for cell in around.cells(2 * NEARBY) if cell in by_cell]
        sign = _sign_of(sighting, around, (cell[key] for cell in cells for key in sorted(keys & cell.keys())))
        if not sign:
            band.append(sign := _Sign(around, sighting, [], set(), set()))
        sign.sightings.append(sighting)
        sign.views.add(sighting.view)
        sign.best = max(sign.best, sighting, key=lambda each: each.weight)
        cell = cell_of(sign.circle.centre, 2 * NEARBY)
        for key in keys:
            sign.keys.add((cell, key))
            by_cell[cell].setdefault(key, {})[sign] = None
    while band:
        yield done()


def _sign_of(sighting: Sighting, around: Circle, sharing: Iterable[dict[_Sign, None]]) -> _Sign | None:
    """The likest of the signs that share some letters with it. A sign keeps its first position, so cannot drift."""
    counts = Counter(sign for signs in sharing for sign, _ in zip(reversed(signs), range(MOST_BY_KEY), strict=False))
    free = [s for s, _ in counts.most_common() if sighting.view not in s.views and around.holds(s.circle.centre)]
    likenesses = {sign: likeness(sighting, sign.best) for sign in free[:MOST_COMPARED]}
    return max((sign for sign in likenesses if likenesses[sign]), key=likenesses.__getitem__, default=None)


def likeness(one: Sighting, other: Sighting) -> float:
    """0 unless they are one sign. One may show only a part of it, but may not say what the other does not."""
    lesser, greater = sorted((one, other), key=lambda sighting: sighting.weight)
    letters = "".join(word for word, _ in greater.words)
    boundaries = {0, *accumulate(len(word) for word, _ in greater.words)}
    shared, spare = 0.0, MOST_UNEXPLAINED * lesser.weight
    for word, confidence in lesser.words:
        if _is_part(word, letters, boundaries) or any(_is_slip(word, confidence, *each) for each in greater.words):
            shared += len(word) * confidence
        elif confidence >= DOUBTFUL and (spare := spare - len(word) * confidence) < 0:
            return 0
    enough = shared >= LEAST_SHARED * greater.weight or one.name == other.name
    return shared / greater.weight if shared and enough else 0


def _is_part(word: str, letters: str, boundaries: set[int]) -> bool:
    """The frame may have cut the word at one end, and its spaces may have been read differently."""
    return any(letters.startswith(word, at) or letters.endswith(word, 0, at) for at in boundaries)


def _is_slip(word: str, confidence: float, other: str, other_confidence: float) -> bool:
    doubtful = min(confidence, other_confidence) < SURE or (len(word) >= LONG_WORD and not word.isdigit())
    return doubtful and len(word) > 1 and OSA.distance(word, other, score_cutoff=1) <= 1
