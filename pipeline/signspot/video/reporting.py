"""Gives each sign to the one frame that shows it best.

Frames wait in a queue of fixed length. When the oldest leaves, each of its signs is reported there, unless a waiting
frame shows that sign better. So pages come in order of time, and memory does not grow with the video.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from signspot.video.appearance import Slot
from signspot.video.motion import inside
from signspot.video.revisits import shift_between
from signspot.video.sign_pages import page_of
from signspot.video.tracks import Sighting, Track
from signspot_client import Page

WAITING = 64  # frames that were read
GUIDES = 4  # the nearest words that show where a missed one lies


@dataclass(eq=False)
class _Read:
    page: Page
    sightings: dict[Track, Sighting]
    signs: list[list[Track]]  # those of each block


class Reporter:
    def __init__(self) -> None:
        self._waiting: deque[_Read] = deque()
        self._signs_of: dict[Track, dict[_Read, list[Track]]] = defaultdict(dict)  # in the waiting frames
        self._first: Page | None = None
        self._silent = True

    def add(self, page: Page, sightings: dict[Track, Sighting]) -> Iterator[Page]:
        """`sightings` are in the order of the page's words."""
        self._first, tracks = self._first or page, list(sightings)
        signs = [[tracks[word] for line in block.lines for word in page.lines[line].words] for block in page.blocks]
        self._waiting.append(read := _Read(page, sightings, signs))
        for sign in signs:
            for track in sign:
                self._signs_of[track][read] = sign
        if len(self._waiting) > WAITING:
            yield from self._release()

    def finish(self) -> Iterator[Page]:
        """A video without signs gets its first frame, as a photo without text gets a page."""
        while self._waiting:
            yield from self._release()
        if self._first and self._silent:
            yield replace(self._first, words=(), lines=(), blocks=())

    def _release(self) -> Iterator[Page]:
        read = self._waiting.popleft()
        words = [[track.report(read.sightings[track].word) for track in self._due(sign, read)] for sign in read.signs]
        for track in read.sightings:
            del self._signs_of[track][read]
            if not self._signs_of[track]:
                del self._signs_of[track]
        if any(words):
            self._silent = False
            yield page_of(read.page, words)

    def _due(self, sign: list[Track], read: _Read) -> list[Track]:
        """The words to report with this block, among them those that only other frames gave."""
        if not (own := [track for track in sign if track.stands]):
            return []
        versions = {id(version): version for track in own for version in self._signs_of[track].values()}
        whole = [
            track for track in dict.fromkeys(track for each in versions.values() for track in each) if track.stands
        ]
        worth = dict.fromkeys((other for track in own for other in self._signs_of[track]), 0.0)
        for track in whole:
            for other in self._signs_of[track].keys() & worth.keys():
                worth[other] += track.worth(other.sightings[track])
        best = max(worth, key=lambda other: worth[other])
        if best is not read:
            last_seen = [track for track in own if len(self._signs_of[track]) == 1]
            return [track for track in last_seen if not self._place(track, best)]
        missed = [track for track in whole if track not in read.sightings and self._belongs(track, sign)]
        return [track for track in own if not self._is_whole_later(track, read)] + [
            track for track in missed if self._place(track, read, joining=False)
        ]

    def _is_whole_later(self, track: Track, read: _Read) -> bool:
        """A sign that is wider than the frame takes more than one page."""
        return not read.sightings[track].whole and any(other.sightings[track].whole for other in self._signs_of[track])

    def _belongs(self, track: Track, sign: list[Track]) -> bool:
        """Whether most frames that gave the word had it in this sign."""
        versions = self._signs_of[track].values()
        return 2 * sum(not set(version).isdisjoint(sign) for version in versions) > len(versions)

    def _place(self, track: Track, target: _Read, joining: bool = True) -> bool:
        """Outlines a word in a frame that missed it, by its neighbours in both, if that frame has room for it."""
        for source, sign in self._signs_of[track].items():
            word, slot, whole = source.sightings[track]
            shared = [other for other in sign if other in target.sightings and source.sightings[other].whole]
            shared = [other for other in shared if target.sightings[other].whole]
            if not (guides := sorted(shared, key=lambda other: abs(source.sightings[other].slot.centre - slot.centre))):
                continue
            shift = shift_between([(source.sightings[at].slot, target.sightings[at].slot) for at in guides[:GUIDES]])
            points = shift(np.array(word.polygon) @ np.array([1, 1j])).round(1)
            slot = slot.moved(shift)
            if not inside(points, (target.page.height, target.page.width)).all() or _is_taken(slot, target):
                return False
            polygon = tuple(zip(points.real.tolist(), points.imag.tolist(), strict=True))
            target.sightings[track] = Sighting(replace(word, polygon=polygon, confidence=0), slot, whole)
            self._signs_of[track][target] = joined = self._signs_of[guides[0]][target]
            if joining:
                joined.append(track)
            return True
        return False


def _is_taken(slot: Slot, read: _Read) -> bool:
    centres = np.array([sighting.slot.centre for sighting in read.sightings.values()])
    return any(track.reported or track.stands for track in compress(read.sightings, slot.holds(centres, 0)))
