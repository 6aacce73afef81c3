"""Where to look, and how closely: a cheap first pass, then only the promising regions again."""

from __future__ import annotations

import math

import cv2
import numpy as np

from signspot.contours import bounds, heights, lengths
from signspot.detection.candidates import Candidates
from signspot.detection.look import Looker
from signspot.detection.views import Pyramid, View
from signspot.networks import MAX_SIDE
from signspot.presets import Preset

ZOOM = 2.0
MIN_ZOOM = 1.4  # a smaller step is not worth a look
PROMISING = 0.1
LARGE_WORD = 120  # pixels of height, past which the detector starts to see letters instead of words
CROP_SIDE = 128
CELL = 4  # pixels of the earlier pass, in the map that joins nearby regions
PAD = (1.5, 1.0)
MINPAD = 8


def first_look(looker: Looker, photo: Pyramid, preset: Preset) -> tuple[Candidates, float]:
    """Also returns the scale of the look."""
    scale = min(math.sqrt(preset.first_pixels / (photo.width * photo.height)), preset.first_zoom)
    return looker.look(photo, [photo.whole(scale)]), scale


def look_again(looker: Looker, photo: Pyramid, preset: Preset, first: Candidates, scale: float) -> Candidates:
    """`first` and what further looks add to it."""
    found, latest = [first], first
    views = _step_back(photo, first, scale)
    if scale * MIN_ZOOM < preset.coarsest:
        scale = preset.coarsest
        latest = looker.look(photo, [photo.whole(scale)])
        found.append(latest)
    while True:
        closer = min(scale * ZOOM, preset.max_zoom)
        promising = latest[latest.scores > PROMISING]
        if closer >= scale * MIN_ZOOM:
            views += _regions(photo, promising[heights(promising.contours) * scale < preset.small_word], scale, closer)
        if not views:
            return Candidates.join(found)
        latest = looker.look(photo, views)
        found.append(latest)
        latest, scale, views = latest[latest.scales == np.float32(closer)], closer, []
        if scale > 1:
            return Candidates.join(found)


def look_inside_crop(looker: Looker, crop: Pyramid) -> np.ndarray:
    """Outlines that may be the word that a loose or bent crop was cut around."""
    scale = min(CROP_SIDE / math.sqrt(crop.width * crop.height), MAX_SIDE / max(crop.width, crop.height))
    found = looker.look(crop, [crop.whole(scale), crop.whole(scale / 2)])
    found = found[(found.scores > 0.3) & (lengths(found.contours) > 0.6 * max(crop.width, crop.height))]
    return found.contours[np.argsort(-found.scores)[:2]]


def _step_back(photo: Pyramid, first: Candidates, scale: float) -> list[View]:
    """A thumbnail, if the photo may be a close-up."""
    sure = first[first.scores > 0.5]
    if len(sure) and heights(sure.contours).max() * scale < LARGE_WORD:
        return []
    return [photo.whole(scale / 3)]


def _regions(photo: Pyramid, seeds: Candidates, scale: float, closer: float) -> list[View]:
    """Boxes around the seeds, joined where they touch, with room for the neighbours that the pass missed."""
    if not len(seeds):
        return []
    cell = CELL / scale
    room = np.maximum(heights(seeds.contours), MINPAD / scale)[:, None] * PAD
    boxes = ((bounds(seeds.contours) + np.concatenate([-room, room], 1)) / cell).clip(0).astype(int)
    mask = np.zeros((math.ceil(photo.height / cell), math.ceil(photo.width / cell)), np.uint8)
    while True:
        for left, top, right, bottom in boxes.tolist():
            mask[top : bottom + 1, left : right + 1] = 1
        joined = cv2.connectedComponentsWithStats(mask, connectivity=4)[2][1:, :4]
        joined[:, 2:] += joined[:, :2] - 1
        if len(joined) == len(boxes):
            break
        boxes = joined
    limits = (photo.width, photo.height) * 2
    corners = np.minimum(np.round((joined + np.array([0, 0, 1, 1])) * cell).astype(int), limits)
    return [View(left, top, right, bottom, closer) for left, top, right, bottom in corners.tolist()]
