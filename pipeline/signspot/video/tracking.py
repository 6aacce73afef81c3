"""Follows words through the frames that are read: by the picture's motion, then by their look, then by their text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from signspot.video.appearance import Pyramid, Slot
from signspot.video.association import Association, Expected, associate
from signspot.video.motion import Motion, Shift, inside
from signspot.video.revisits import found_again
from signspot.video.tracks import SMALLER, Scene, Sighting, Track
from signspot_client import Page

MEMORY = 10.0  # seconds for which a word that is out of sight is kept in mind
REACH = 1.0  # of a word's height: how far from its expected place its look is sought
SAME_LOOK, CERTAIN = 0.7, 0.92  # correlations
STIRRED = 0.25  # of a word's height; a smaller move is noise
SLACK, DRIFT = 1.5, 0.15  # an unseen word may be off by this many of its heights, and this share of the way it has gone
RESIZED = 2.5  # a word whose size has changed by more than this factor since it was read is not known by its look
SEARCH = 3  # heights more, for a word that has only just been lost


class Shown(NamedTuple):
    """What tracking needs of a frame besides its page."""

    seconds: float
    grey: np.ndarray
    thumbnail: np.ndarray
    motion: Motion | None
    box: tuple[int, ...]  # the part that was read


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._before: Shown | None = None

    def follow(self, page: Page, shown: Shown) -> dict[Track, Sighting]:
        """The track of each of the page's words, in their order."""
        view = _View(page, shown, self._before or shown)
        self._before, now = shown, shown.seconds
        self._tracks = [track for track in self._tracks if now - (track.unseen_since or now) <= MEMORY]
        if_still = {track: track.slot.moved(view.camera) for track in self._tracks if track.slot and shown.motion}

        expected = {each.track: each for each in self._carried(view)}
        found = associate(view.sightings, list(expected.values()))
        matched = set(found.same.values())
        lost = [track for track in self._tracks if track.hidden and track not in matched]
        strangers = [sighting for row, sighting in enumerate(view.sightings) if row not in found.same]
        if again := dict(found_again(lost, strangers, view.scene, now)):
            expected |= {track: view.sought(track, [slot]) for track, slot in again.items()}
            found = associate(view.sightings, list(expected.values()))
        self._end_replaced(found, page)

        seen = self._sighted(found, view)
        recognised = {track for track, each in expected.items() if each.recognised}
        _note_rivals(found, list(seen), recognised)
        for track in self._tracks:
            if not (track.slot and (track in seen or track in recognised)):
                track.unseen_since = track.unseen_since or now
                continue
            if track not in seen and track.slot.is_clear_of_edges(view.box):
                track.miss(track.slot)
            if track in if_still and track.unseen_since is None and view.interval:
                gain = track.slot.centre - if_still[track].centre
                track.speed = gain / view.interval if abs(gain) > STIRRED * track.slot.height else 0
            track.hidden, track.unseen_since, track.seen_at = False, None, track.slot
        return seen

    def _carried(self, view: _View) -> Iterator[Expected]:
        placed = {track: track.slot for track in self._tracks if track.slot}
        if (motion := view.motion) is None:
            for track in placed:
                track.slot, track.hidden = None, track.hidden or track.unseen_since is None
            return
        scale = view.scene.scale
        shifts = motion.near(np.array([slot.centre for slot in placed.values()]) / scale)
        for (track, slot), shift in zip(placed.items(), shifts, strict=True):
            # The corners around a word that is covered, or has lost its own, are those of something else.
            in_sight = track.unseen_since is None
            coasting = view.camera.then(Shift(1, (track.speed or 0) * view.interval))
            guesses = [slot.moved(shift.scaled(scale)), slot.moved(coasting)]
            if not in_sight or (track.speed is not None and not slot.holds(motion.before * scale, 1).any()):
                guesses.reverse()
            # Whatever else moves, a logo stays where it is, and so does a sign before a still camera.
            stirred = abs(guesses[0].centre - track.seen_at.centre) > STIRRED * slot.height
            if (
                stirred
                and (in_sight or track.hidden)
                and view.pyramid.find(track.patch, track.seen_at, 0.1).whole >= CERTAIN
            ):
                guesses = [track.seen_at]
            yield view.sought(track, guesses)

    def _sighted(self, found: Association, view: _View) -> dict[Track, Sighting]:
        seen = {}
        for row, sighting in enumerate(view.sightings):
            slot = sighting.slot
            if (track := found.same.get(row)) is None:
                track = Track(
                    sighting, view.scene, view.pyramid.patch(slot), slot, slot, misses=int(view.was_shown(slot))
                )
                self._tracks.append(track)
            elif sighting.whole or not track.whole:
                track.last, track.scene, track.patch, track.slot = sighting, view.scene, view.pyramid.patch(slot), slot
            track.vote(sighting)
            seen[track] = sighting
        return seen

    def _end_replaced(self, found: Association, page: Page) -> None:
        """A line with a word that has changed is a new line, so that it is reported whole."""
        changed = {row for row, _ in found.replaced}
        rows = {row for line in page.lines if changed.intersection(line.words) for row in line.words}
        ended = {track for _, track in found.replaced}
        ended |= {found.same.pop(row) for row in rows if row in found.same}
        found.rivals[:] = [(row, track) for row, track in found.rivals if row not in rows and track not in ended]
        self._tracks = [track for track in self._tracks if track not in ended]


def _note_rivals(found: Association, sighted: list[Track], recognised: set[Track]) -> None:
    """Two words of one frame are never rivals, nor is a known word one of another that may only have drifted here."""
    for row, rival in found.rivals:
        if rival not in sighted and (row not in found.same or rival in recognised):
            rival.rivals.add(sighted[row])
            sighted[row].rivals.add(rival)


class _View:
    """The frame at hand."""

    def __init__(self, page: Page, shown: Shown, before: Shown) -> None:
        self.box, self._before = shown.box, before
        slots = [Slot.of(word) for word in page.words]
        self.sightings = [
            Sighting(word, slot, slot.is_clear_of_edges(self.box)) for word, slot in zip(page.words, slots, strict=True)
        ]
        self.scene = Scene(shown.thumbnail, page.width / shown.thumbnail.shape[1], slots)
        self.pyramid, self._shape = Pyramid(shown.grey), shown.grey.shape
        self.motion, self.interval = shown.motion, shown.seconds - before.seconds
        self.camera = shown.motion.camera.scaled(self.scene.scale) if shown.motion else Shift()

    def sought(self, track: Track, guesses: list[Slot]) -> Expected:
        """Moves the track to its look near one of the `guesses`, or else to the first of them."""
        track.slot = slot = guesses[0]
        slack = SLACK * slot.height + DRIFT * abs(slot.centre - track.seen_at.centre)
        if not self._shows(slot) or not 1 / RESIZED < slot.height / track.last.slot.height < RESIZED:
            return Expected(track, slot, slack)
        best = self.pyramid.find(track.patch, slot, REACH)
        for other in filter(self._shows, guesses[1:] if best.whole < CERTAIN else ()):
            best = max(best, self.pyramid.find(track.patch, other, REACH), key=lambda likeness: likeness.whole)
        track.hidden = best.whole < (SAME_LOOK if track.unseen_since is None else CERTAIN)
        track.slot = slot if track.hidden else best.slot
        if track.unseen_since is None:  # it has to be somewhere
            slack += SEARCH * slot.height
        return Expected(track, track.slot, 0 if best.whole >= CERTAIN else slack, not track.hidden, best)

    def _shows(self, slot: Slot) -> bool:
        return bool(inside(slot.outline(-0.2, -0.2), self._shape).all())

    def was_shown(self, slot: Slot) -> bool:
        """Whether the frame before showed this place about as large, so that a word there should have been read."""
        before = slot.moved(self.camera.inverse)
        return (
            bool(self.motion) and before.height > SMALLER * slot.height and before.is_clear_of_edges(self._before.box)
        )
