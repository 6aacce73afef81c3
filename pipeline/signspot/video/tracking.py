"""Follows words through the frames that are read: by the picture's motion, then by their look, then by their text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from signspot.video.appearance import Pyramid, Slot
from signspot.video.association import Association, Expected, associate
from signspot.video.motion import Motion, Shift, inside
from signspot.video.revisits import found_again
from signspot.video.tracks import Scene, Sighting, Track
from signspot_client import Page

MEMORY = 10.0  # seconds for which a word that is out of sight is kept in mind
REACH = 1.0  # of a word's height: how far from its expected place its look is sought
SAME_LOOK, UNMOVED = 0.6, 0.85  # correlations
SLACK, DRIFT = 1.5, 0.15  # an unseen word may be off by this many of its heights, and this share of the way it has gone


class Shown(NamedTuple):
    """What tracking needs of a frame besides its page."""

    seconds: float
    grey: np.ndarray
    thumbnail: np.ndarray
    motion: Motion | None


class Tracker:
    def __init__(self, region: tuple[int, ...] = ()) -> None:
        """`region` is the only box that is read, if there is one."""
        self._region = region
        self._tracks: list[Track] = []

    def follow(self, page: Page, shown: Shown) -> dict[Track, Sighting]:
        """The track of each of the page's words, in their order."""
        left, top, right, bottom = self._region or (0, 0, page.width, page.height)
        box = left, top, min(right, page.width), min(bottom, page.height)
        slots = [Slot.of(word) for word in page.words]
        sightings = [
            Sighting(word, slot, slot.is_clear_of_edges(box)) for word, slot in zip(page.words, slots, strict=True)
        ]
        scene, pyramid = Scene(shown.thumbnail, page.width / shown.thumbnail.shape[1], slots), Pyramid(shown.grey)

        self._tracks = [
            track for track in self._tracks if shown.seconds - (track.unseen_since or shown.seconds) <= MEMORY
        ]
        expected = {each.track: each for each in self._carried(shown, scene, pyramid)}
        found = associate(sightings, list(expected.values()))
        lost = [track for track in self._tracks if track.hidden and track not in found.same.values()]
        strangers = [sighting for row, sighting in enumerate(sightings) if row not in found.same]
        if again := dict(found_again(lost, strangers, scene, shown.seconds)):
            expected |= {track: _sought(track, slot, pyramid, shown.grey.shape) for track, slot in again.items()}
            found = associate(sightings, list(expected.values()))
        self._end_replaced(found, page)

        seen = {}
        for row, sighting in enumerate(sightings):
            if (track := found.same.get(row)) is None:
                self._tracks.append(track := Track(sighting, scene, pyramid.patch(sighting.slot), sighting.slot))
                track.misses = _was_in_view(sighting.slot, shown.motion, scene, box)
            elif sighting.whole or not track.whole:
                track.last, track.scene, track.patch = sighting, scene, pyramid.patch(sighting.slot)
                track.slot = sighting.slot
            track.vote(sighting)
            track.hidden, track.unseen_since, seen[track] = False, None, sighting
        in_order = list(seen)
        for row, rival in found.rivals:
            if rival not in seen:  # two words of one frame are never rivals
                rival.rivals.add(in_order[row])
                in_order[row].rivals.add(rival)
        for track in self._tracks:
            if track in seen:
                continue
            if track in expected and not expected[track].slack:
                track.unseen_since = None
                if expected[track].slot.is_clear_of_edges(box):
                    track.miss(expected[track].slot)
            elif track.unseen_since is None:
                track.unseen_since = shown.seconds
        return seen

    def _carried(self, shown: Shown, scene: Scene, pyramid: Pyramid) -> Iterator[Expected]:
        placed = {track: track.slot for track in self._tracks if track.slot}
        if shown.motion is None:
            for track in placed:
                track.slot, track.hidden = None, track.hidden or track.unseen_since is None
            return
        shifts = shown.motion.near(np.array([slot.centre for slot in placed.values()]) / scene.scale)
        for (track, slot), shift in zip(placed.items(), shifts, strict=True):
            moved = slot.moved(shift.scaled(scene.scale))
            # A caption or a logo stays where it is while the picture moves behind it.
            if track.unseen_since is None and abs(moved.centre - slot.centre) > slot.height / 4:
                unmoved = pyramid.find(track.patch, slot, 0.1)
                moved = slot if unmoved.whole >= UNMOVED else moved
            yield _sought(track, moved, pyramid, shown.grey.shape)

    def _end_replaced(self, found: Association, page: Page) -> None:
        """A line with a word that has changed is a new line, so that it is reported whole."""
        changed = {row for row, _ in found.replaced}
        rows = {row for line in page.lines if changed.intersection(line.words) for row in line.words}
        ended = {track for _, track in found.replaced} - set(found.same.values())
        ended |= {found.same.pop(row) for row in rows if row in found.same}
        found.rivals[:] = [(row, track) for row, track in found.rivals if row not in rows and track not in ended]
        self._tracks = [track for track in self._tracks if track not in ended]


def _sought(track: Track, slot: Slot, pyramid: Pyramid, shape: tuple[int, ...]) -> Expected:
    """Moves the track to its look near `slot`, or else to `slot`."""
    track.slot, weakest = slot, 0.0
    if inside(slot.outline(-0.2, -0.2), shape).all():
        likeness = pyramid.find(track.patch, slot, REACH)
        track.hidden, weakest = likeness.whole < SAME_LOOK, likeness.weakest
        if not track.hidden:
            track.slot = likeness.slot
            return Expected(track, likeness.slot, 0, weakest)
    return Expected(track, slot, SLACK * slot.height + DRIFT * abs(slot.centre - track.last.slot.centre), weakest)


def _was_in_view(slot: Slot, motion: Motion | None, scene: Scene, box: tuple[int, ...]) -> bool:
    """Whether the frame before showed this place as well, so that a word there should have been read."""
    if motion is None:
        return False
    back: Shift = motion.camera.inverse.scaled(scene.scale)
    return abs(back.factor) > 0.8 and slot.moved(back).is_clear_of_edges(box)
