"""Where to look, and how closely: a cheap first pass, then only the promising regions again."""

from __future__ import annotations

import math

import cv2
import numpy as np

from signspot.detection.candidates import Candidates
from signspot.detection.look import Looker
from signspot.detection.views import Pyramid, View
from signspot.geometry.contours import bounds, heights, lengths
from signspot.geometry.polygons import contour_regions, covered_by
from signspot.networks.interface import MAX_SIDE
from signspot.spotting.presets import Preset

ZOOM = 2.0
MIN_ZOOM = 1.4  # a smaller step is not worth a look
SURE = 0.5
LARGE_WORD = 120  # pixels of height, past which the detector starts to see letters instead of words
READABLE = 6  # pixels of height in the photo itself; no zoom makes a lower word legible
WIDE_VIEW = 1024  # a longer view may hold a word so large that it shows no sign of being one
CROP_SIDE = 128
CELL = 4  # pixels of the earlier pass, in the map that joins nearby regions
ROOM = (1.5, 1.0)  # around a small word, in its heights, for the neighbours that the pass missed
ROOM_AFTER_CUT = (6.0, 1.0)
LEAST_HEIGHT = 8  # a lower seed gets the room of one this high
MAX_ROUNDS = 4


def search(looker: Looker, photo: Pyramid, preset: Preset) -> Candidates:
    """Looks at the whole photo. Each further round follows up on what the one before it left in doubt."""
    scale = min(math.sqrt(preset.first_pixels / (photo.width * photo.height)), preset.first_zoom)
    scale = max(scale, preset.coarsest)
    found = latest = looker.look(photo, [photo.whole(scale)])
    views = _step_back(photo, found, scale)
    for round_number in range(MAX_ROUNDS):
        for seen_at in np.unique(latest.scales[latest.scales >= np.float32(scale)]).tolist():
            seeds = latest[latest.scales == seen_at]  # even one that scores badly hints at text
            closer = min(seen_at * ZOOM, preset.max_zoom)
            # Only the first pass may zoom in past the photo's own pixels.
            worth_zooming = closer >= seen_at * MIN_ZOOM and (round_number == 0 or seen_at < 1)
            small = (seeds.seen_heights < preset.small_word) & (heights(seeds.contours) > READABLE) & worth_zooming
            views += _regions(photo, seeds[small], seen_at, closer, ROOM)
            severed = seeds[~small & seeds.cut & (seeds.scores > SURE)]
            views += _regions(photo, severed[~_explained(severed, found)], seen_at, seen_at, ROOM_AFTER_CUT)
        if not views:
            break
        latest, views = looker.look(photo, views), []
        found = Candidates.join([found, latest])
    needless = found.cut.copy()
    needless[found.cut] = _explained(found[found.cut], found)
    return found[~needless]


def look_inside_crop(looker: Looker, crop: Pyramid) -> np.ndarray:
    """Outlines that may be the word that a loose or bent crop was cut around."""
    scale = min(CROP_SIDE / math.sqrt(crop.width * crop.height), MAX_SIDE / max(crop.width, crop.height))
    found = looker.look(crop, [crop.whole(scale), crop.whole(scale / 2)])
    found = found[(found.scores > 0.3) & (lengths(found.contours) > 0.6 * max(crop.width, crop.height))]
    return found.contours[np.argsort(-found.scores)[:2]]


def _step_back(photo: Pyramid, first: Candidates, scale: float) -> list[View]:
    """Thumbnails, if the photo may hold words too large for the first pass."""
    sure = first[first.scores > SURE]
    if len(sure) and sure.seen_heights.max() < LARGE_WORD and max(photo.whole(scale).size) <= WIDE_VIEW:
        return []
    views = [photo.whole(scale / 3)]
    while min(views[-1].size) > 2 * LARGE_WORD:
        views.append(photo.whole(views[-1].scale / 3))
    return views


def _explained(pieces: Candidates, found: Candidates) -> np.ndarray:
    """Whether each piece lies on a word that some view has shown whole."""
    if not len(pieces):
        return np.zeros(0, bool)
    whole = found.contours[~found.cut & (found.scores > SURE)]
    return covered_by(contour_regions(pieces.contours), contour_regions(whole))


def _regions(photo: Pyramid, seeds: Candidates, seen_at: float, scale: float, room: tuple[float, float]) -> list[View]:
    """Views at `scale` around the seeds, joined where they touch."""
    if not len(seeds):
        return []
    cell = CELL / seen_at
    margins = np.maximum(heights(seeds.contours), LEAST_HEIGHT / seen_at)[:, None] * room
    boxes = ((bounds(seeds.contours) + np.concatenate([-margins, margins], 1)) / cell).clip(0).astype(int)
    mask = np.zeros((math.ceil(photo.height / cell), math.ceil(photo.width / cell)), np.uint8)
    while True:
        for left, top, right, bottom in boxes.tolist():
            mask[top : bottom + 1, left : right + 1] = 1
        joined = cv2.connectedComponentsWithStats(mask, connectivity=4)[2][1:, :4].astype(int)
        joined[:, 2:] += joined[:, :2] - 1
        if len(joined) == len(boxes):
            break
        boxes = joined
    limits = (photo.width, photo.height) * 2
    corners = np.minimum(np.round((joined + np.array([0, 0, 1, 1])) * cell).astype(int), limits)
    return [View(x0, y0, x1, y1, scale) for x0, y0, x1, y1 in corners.tolist() if x1 > x0 and y1 > y0]
