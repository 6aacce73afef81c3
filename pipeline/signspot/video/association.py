"""Which of a frame's words are which of the words that are being followed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from signspot.geometry.overlaps import RIVAL_COVER
from signspot.video.appearance import Likeness, Slot
from signspot.video.tracks import Sighting, Track, plain, text_likeness

SAME_PLACE = 0.55  # intersection over union
ALIKE, SAME_TEXT = 0.5, 0.75  # shares of two texts' letters
LIKELY, SURE = 0.5, 0.85  # confidences
SAME_LETTER = 0.92  # see `Likeness.weakest`; a 5 and a 6 come to 0.87
STEADY, SAME_SIZE, SAME_INK = 1.1, 1.7, 3  # ratios of heights


class Expected(NamedTuple):
    """A track in the frame at hand."""

    track: Track
    slot: Slot
    slack: float  # pixels by which `slot` may be off; 0 if its look leaves no doubt
    recognised: bool = False  # by its look, at `slot`
    likeness: Likeness | None = None  # None if it is not in the frame


class Association(NamedTuple):
    """By the positions of the sightings."""

    same: dict[int, Track]
    rivals: list[tuple[int, Track]]  # they share ink, but part it differently
    replaced: list[tuple[int, Track]]  # another text now stands in the track's place


def associate(sightings: Sequence[Sighting], expected: Sequence[Expected]) -> Association:
    found, candidates = Association({}, [], []), []
    if not sightings or not expected:
        return found
    iou, cover, apart = _overlaps([each.slot for each in sightings], [each.slot for each in expected])
    near = (cover > RIVAL_COVER) | (apart < np.array([each.slack for each in expected]))
    for row, column in np.argwhere(near).tolist():
        sighting, known = sightings[row], expected[column]
        alike = text_likeness(sighting.word.text, known.track.winner.text)
        overlapping = cover[row, column] > RIVAL_COVER
        if overlapping and _is_another_text(sighting, known):
            if _is_steady(sighting, known):
                found.replaced.append((row, known.track))
            continue
        # A word that was lost earlier may have drifted anywhere, and only its text can tell that it is here.
        present = known.recognised or known.track.unseen_since is None or (alike >= ALIKE and not known.track.hidden)
        ratio = sighting.slot.height / known.slot.height
        if overlapping and present and 1 / SAME_INK < ratio < SAME_INK:
            found.rivals.append((row, known.track))
        astray = known.slack and alike >= SAME_TEXT and 1 / SAME_SIZE < ratio < SAME_SIZE
        if (iou[row, column] > SAME_PLACE and (present or alike >= ALIKE)) or (overlapping and alike == 1) or astray:
            merit = iou[row, column] + 2 * alike - 0.2 * apart[row, column] / max(known.slack, known.slot.height)
            candidates.append((merit + 0.2 * known.track.whole, row, column))
    taken, elsewhere = set(), set()
    for _, row, column in sorted(candidates, reverse=True):
        if row not in found.same and column not in taken:
            found.same[row] = expected[column].track
            taken.add(column)
            if cover[row, column] <= RIVAL_COVER:
                elsewhere.add(expected[column].track)
    # A track that has turned up elsewhere says nothing about the place where it was expected.
    for pairs in found.rivals, found.replaced:
        pairs[:] = [(row, track) for row, track in pairs if track not in elsewhere and track is not found.same.get(row)]
    matched = set(found.same.values())
    return found._replace(
        replaced=[pair for pair in found.replaced if not (pair[0] in found.same or pair[1] in matched)]
    )


def _is_another_text(sighting: Sighting, known: Expected) -> bool:
    """Both the reading and the pixels must say so: the surer the readings, the less the pixels need to differ."""
    before = known.track.winner
    old, new, confidence = (
        plain(before.text),
        plain(sighting.word.text),
        min(before.confidence, sighting.word.confidence),
    )
    shared = fuzz.partial_ratio(old, new) / 100
    if known.track.hidden and confidence >= LIKELY and shared <= ALIKE:
        return True
    if not (known.likeness and _is_steady(sighting, known)):
        return False
    return confidence >= SURE and shared < 1 and known.likeness.weakest < SAME_LETTER


def _is_steady(sighting: Sighting, known: Expected) -> bool:
    """A word that has come closer looks different anyway."""
    return any(1 / STEADY < slot.height / known.track.last.slot.height < STEADY for slot in (known.slot, sighting.slot))


def _overlaps(slots: list[Slot], others: list[Slot]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each pair: intersection over union, the share of the smaller that is covered, and how far apart they are.

    Both are taken as boxes along the first one's axis.
    """
    centre, axis, height = (np.array(column)[:, None] for column in zip(*slots, strict=True))
    other_centre, other_axis, other_height = (np.array(column) for column in zip(*others, strict=True))
    length, other_length = abs(axis), abs(other_axis)
    offset, turn = (other_centre - centre) * length / axis, other_axis / other_length * length / axis
    crosswise = abs(turn.imag) > abs(turn.real)
    wide, tall = np.where(crosswise, other_height, other_length), np.where(crosswise, other_length, other_height)
    shared = ((length + wide) / 2 - abs(offset.real)).clip(0, np.minimum(length, wide))
    shared *= ((height + tall) / 2 - abs(offset.imag)).clip(0, np.minimum(height, tall))
    area, other_area = length * height, wide * tall
    return shared / (area + other_area - shared), shared / np.minimum(area, other_area), abs(offset)
