"""One word of the scene, and the vote of its sightings on what it says."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from weakref import WeakSet

import numpy as np
from rapidfuzz.distance import Indel

from signspot.index.folding import tokens
from signspot.video.appearance import Slot
from signspot_client import Word

AMPLE_HEIGHT = 32  # pixels; a taller word is read no better
SMALLER = 0.8  # of the height at which a word was read; a frame that shows it lower may well miss it
CUT_WEIGHT = 0.05  # of the vote of a word that the frame's edge may have cut
CREDIBLE = 0.35  # the least chance of being right: many frames give many more chances to see what is not there


def plain(text: str) -> str:
    """Without accents, case and punctuation, which are what readings of one word most often differ in."""
    return "".join(tokens(text)) or text


def text_likeness(text: str, other: str) -> float:
    """The share of their plain letters that they have in common."""
    return Indel.normalized_similarity(plain(text), plain(other))


class Sighting(NamedTuple):
    word: Word
    slot: Slot
    whole: bool  # clear of the frame's edges

    @property
    def weight(self) -> float:
        odds = self.word.confidence / (1.1 - self.word.confidence)
        return odds * min(self.slot.height / AMPLE_HEIGHT, 1) * (1 if self.whole else CUT_WEIGHT)


class Scene(NamedTuple):
    """A frame that was read, as far as it is needed to know the place again."""

    thumbnail: np.ndarray
    scale: float  # the frame's pixels to one of the thumbnail's
    slots: list[Slot]


@dataclass(eq=False)
class Track:
    """Holds no list of sightings, so it stays small however long the word is in view."""

    last: Sighting
    scene: Scene  # of `last`
    patch: np.ndarray  # of `last`
    slot: Slot | None  # where it should be in the latest frame, which may be outside; None after a cut
    seen_at: Slot  # where it was when it was last read or recognised by its look
    speed: complex | None = None  # in pixels a second, beyond the camera's motion
    whole: bool = False  # it has been seen clear of the edges
    unseen_since: float | None = None
    hidden: bool = False  # it was not where it should have been: covered, blurred, replaced or cut away from
    misses: int = 0  # frames that showed it as well as those that it was read in, but did not give it
    settled: bool = False  # reported, or beaten by a rival that was
    reported: bool = False
    rivals: WeakSet[Track] = field(default_factory=WeakSet)  # other ways to part the same ink into words
    _votes: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    _surest: dict[str, Word] = field(default_factory=dict)
    _hits: int = 0  # sightings that were clear of the edges
    _tallest: float = 0

    def vote(self, sighting: Sighting) -> None:
        self.whole |= sighting.whole
        if self.settled and self._votes:
            return
        word = sighting.word
        self._votes[word.text] += sighting.weight
        self._surest[word.text] = max(self._surest.get(word.text, word), word, key=lambda word: word.confidence)
        self._tallest = max(self._tallest, sighting.slot.height)
        self._hits += sighting.whole

    def miss(self, slot: Slot) -> None:
        if not self.settled and slot.height > SMALLER * self._tallest:
            self.misses += 1

    @property
    def winner(self) -> Word:
        """The letters are voted on first, and then their case and punctuation."""
        letters: dict[str, float] = defaultdict(float)
        for text, votes in self._votes.items():
            letters[_letters(text)] += votes
        return self._surest[max(self._votes, key=lambda text: (letters[_letters(text)], self._votes[text]))]

    @property
    def strength(self) -> tuple[bool, float]:
        return self.whole, sum(self._votes.values())

    @property
    def is_credible(self) -> bool:
        """Its surest reading counts for less if others disagree, and if frames that showed it gave no word there."""
        winner, hits = self.winner, max(self._hits, 1)
        agreeing = sum(votes * text_likeness(text, winner.text) ** 2 for text, votes in self._votes.items())
        belief = winner.confidence * agreeing * math.sqrt(hits / (hits + self.misses))
        return belief > CREDIBLE * sum(self._votes.values())

    @property
    def stands(self) -> bool:
        """Whether it is a word, and the best of its rivals."""
        beaten = any(rival.reported or (rival.strength > self.strength and rival.stands) for rival in self.rivals)
        return self.is_credible and not (beaten or self.settled)

    def worth(self, sighting: Sighting) -> float:
        """How well a frame shows the word. Size always counts a little, so that the nearest view wins a tie."""
        agrees = _letters(sighting.word.text) == _letters(self.winner.text)
        size = (sighting.slot.height / max(self._tallest, sighting.slot.height)) ** 0.5
        return (1 + sighting.word.confidence * agrees) * size * (1 if sighting.whole else 0.5)

    def report(self, outlined: Word) -> Word:
        self.reported = self.settled = True
        for rival in self.rivals:
            rival.settled = True
        return replace(self.winner, polygon=outlined.polygon)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
