"""Knows a place again after the motion has lost it: behind a bus, in a shake, or across a cut.

Its words say how the two frames may lie on each other. Its surroundings must then agree, or it is another sign that
says the same.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from signspot.video.appearance import Slot
from signspot.video.motion import FEW, Shift, corners, follow, inside
from signspot.video.tracks import Scene, Sighting, Track, plain

MOST_ANCHORS = 64
IN_VIEW, AGREEING = 0.5, 0.5  # shares of the corners around the words: that both frames show; of those, that are found
BLINK = 1.0  # seconds for which words with nothing around them may vanish, and be the same if they have not moved


def found_again(
    lost: Iterable[Track], strangers: Sequence[Sighting], scene: Scene, seconds: float
) -> Iterator[tuple[Track, Slot]]:
    """Those of the `lost` whose last scene is this one, each with its place in it."""
    by_text, by_scene = defaultdict(list), defaultdict(list)
    for stranger in strangers:
        by_text[plain(stranger.word.text)].append(stranger.slot)
    for track in lost:
        by_scene[id(track.scene)].append(track)
    for tracks in by_scene.values():
        anchors = [(track.last.slot, slot) for track in tracks for slot in by_text[plain(track.winner.text)]]
        if anchors:
            shift = _agreed(sorted(anchors, key=lambda pair: -abs(pair[0].axis))[:MOST_ANCHORS])
            blinked = all(seconds - (track.unseen_since or seconds) <= BLINK for track in tracks)
            if _is_same_place(tracks[0].scene, scene, shift, blinked):
                yield from ((track, track.last.slot.moved(shift)) for track in tracks)


def shift_between(pairs: Sequence[tuple[Slot, Slot]]) -> Shift:
    """What best takes the ends of each first slot to those of its second."""
    before, after = (
        np.array([slot.centre + end * slot.axis for slot in slots for end in (-0.5, 0.5)])
        for slots in zip(*pairs, strict=True)
    )
    spread = before - before.mean()
    factor = np.vdot(spread, after) / np.vdot(spread, spread) or 1
    return Shift(factor, after.mean() - factor * before.mean())


def _agreed(anchors: list[tuple[Slot, Slot]]) -> Shift:
    before, after = (np.array([slot.centre for slot in slots]) for slots in zip(*anchors, strict=True))
    heights = np.array([slot.height for _, slot in anchors])
    agreeing = (
        abs(shift_between([pair])(before) - after) < heights + 0.1 * abs(after - pair[1].centre) for pair in anchors
    )
    return shift_between([pair for pair, agrees in zip(anchors, max(agreeing, key=sum), strict=True) if agrees])


def _is_same_place(before: Scene, after: Scene, shift: Shift, blinked: bool) -> bool:
    shift = Shift(shift.factor * before.scale / after.scale, shift.offset / after.scale)
    inked = np.zeros_like(before.thumbnail)
    for slot in before.slots:
        outline = slot.outline(0.5, 0.5) / before.scale
        cv2.fillConvexPoly(inked, np.stack([outline.real, outline.imag], 1).round().astype(np.int32), (1,))
    points = corners(before.thumbnail)
    around = points[inked[points.imag.astype(int), points.real.astype(int)] == 0]
    if len(around) < FEW:
        return blinked and all(abs(shift(points) - points) < min(slot.height for slot in after.slots) / after.scale)
    shown = shift(around)[inside(shift(around), after.thumbnail.shape)]
    _, found, _ = follow(shift.warp(before.thumbnail, after.thumbnail.shape), after.thumbnail, shown)
    return len(shown) >= IN_VIEW * len(around) and found.sum() >= AGREEING * len(shown)
