"""Where to look, and how closely: a cheap first pass, then round by round only the promising regions again."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from signspot.detection.look import Looker
from signspot.detection.presets import Preset
from signspot.detection.views import View
from signspot.geometry.contours import bounds, heights, lengths
from signspot.geometry.overlaps import areas, leaders_of, ranks, shared_areas, touching
from signspot.geometry.pictures import Pictures
from signspot.geometry.table import Table
from signspot.networks.interface import MAX_SIDE

ZOOM = 2.0
MIN_ZOOM = 1.4  # a smaller step is not worth a look
LARGE_WORD = 120  # pixels of height, past which the detector starts to see letters instead of words
READABLE = 6  # pixels of height in the picture itself; no zoom makes a lower word legible
WIDE_VIEW = 1024  # a longer view may hold a word so large that it shows no sign of being one
CELL = 4  # pixels of the earlier pass; regions are made of whole cells
ROOM = (1.5, 1.0)  # around a small word, in its heights, for the neighbours that the pass missed
ROOM_AFTER_CUT = (6.0, 1.0)
LEAST_HEIGHT = 8  # a lower seed gets the room of one this high
MOSTLY = 0.7  # of a cut piece, under a whole word that explains it
MAX_ROUNDS = 4
CROP_SIDE = 128
MOST_OF_A_CROP = 0.6


def outline(looker: Looker, pictures: Pictures, chosen: np.ndarray, preset: Preset) -> Table:
    """Every outline in the `chosen` pictures. Each round follows up on what the one before it left in doubt."""
    scales = np.minimum(np.sqrt(preset.first_pixels / pictures.sizes.prod(1)), preset.first_zoom).clip(preset.coarsest)
    wholes = [_whole(pictures, picture, scales[picture].item()) for picture in chosen.tolist()]
    found = latest = looker.look(pictures, wholes)
    sure = looker.thresholds.sure_outline
    views = list(_thumbnails(wholes, found[found.score > sure]))
    for round_number in range(MAX_ROUNDS):
        # Even an outline that scores badly hints at text.
        seeds = latest[latest.scale >= scales.astype(np.float32)[latest.picture]]
        closer, tall = np.minimum(seeds.scale * ZOOM, preset.max_zoom), heights(seeds.contour)
        # Only the first pass may zoom in past the picture's own pixels.
        worth_zooming = (closer >= seeds.scale * MIN_ZOOM) & ((seeds.scale < 1) | (round_number == 0))
        small = (tall * seeds.scale < preset.small_word) & (tall > READABLE) & worth_zooming
        severed = seeds[~small & seeds.cut & (seeds.score > sure)]
        severed = severed[~_explained(severed, found, sure)]
        views += _regions(pictures, seeds[small], closer[small], ROOM)
        views += _regions(pictures, severed, severed.scale, ROOM_AFTER_CUT)
        if not views:
            break
        latest, views = looker.look(pictures, views), []
        found = Table.join([found, latest])
    needless = found.cut.copy()
    needless[found.cut] = _explained(found[found.cut], found, sure)
    return found[~needless]


def outline_crops(looker: Looker, crops: Pictures, chosen: np.ndarray) -> Table:
    """For each of the `chosen`, two outlines at most that may be the word that it was loosely cut around."""
    scales = np.minimum(CROP_SIDE / np.sqrt(crops.sizes.prod(1)), MAX_SIDE / crops.sizes.max(1)).tolist()
    found = looker.look(
        crops, [_whole(crops, crop, scales[crop] / step) for crop in chosen.tolist() for step in (1, 2)]
    )
    long = lengths(found.contour) > MOST_OF_A_CROP * crops.sizes.max(1)[found.picture]
    found = found[long & (found.score > looker.thresholds.sure_background)]
    found = found[np.lexsort((-found.score, found.picture))]
    return found[ranks(found.picture) < 2]


def _whole(pictures: Pictures, picture: int, scale: float) -> View:
    width, height = pictures.sizes[picture].tolist()
    return View(picture, 0, 0, width, height, scale)


def _thumbnails(wholes: list[View], sure: Table) -> Iterator[View]:
    """For the pictures that may hold words too large for the first pass."""
    tallest = np.zeros(wholes[-1].picture + 1)
    np.maximum.at(tallest, sure.picture, heights(sure.contour) * sure.scale)
    for view in wholes:
        if not 0 < tallest[view.picture] < LARGE_WORD or max(view.size) > WIDE_VIEW:
            yield (view := view._replace(scale=view.scale / 3))
            while min(view.size) > 2 * LARGE_WORD:
                yield (view := view._replace(scale=view.scale / 3))


def _explained(pieces: Table, found: Table, sure: float) -> np.ndarray:
    """Whether each piece lies on a word that some view has shown whole."""
    explained = np.zeros(len(pieces), bool)
    if len(pieces):
        both = Table.join([pieces, found[~found.cut & (found.score > sure)]])
        piece, whole = np.sort(touching(both.picture, bounds(both.contour)), 0)
        piece, whole = (rows[(piece < len(pieces)) & (whole >= len(pieces))] for rows in (piece, whole))
        shared = shared_areas(both.contour[piece], both.contour[whole])
        explained[piece[shared > MOSTLY * areas(pieces.contour)[piece]]] = True
    return explained


def _regions(pictures: Pictures, seeds: Table, scales: np.ndarray, room: tuple[float, float]) -> list[View]:
    """Views at `scales` around the seeds, joined where they touch."""
    if not len(seeds):
        return []
    cells = CELL / seeds.scale[:, None]
    margins = np.maximum(heights(seeds.contour), LEAST_HEIGHT / seeds.scale)[:, None] * room
    boxes = np.floor(((bounds(seeds.contour) + np.hstack([-margins, margins])) / cells).clip(0)) + np.array(
        [0, 0, 1, 1]
    )
    groups = np.unique(seeds.picture + 1j * seeds.scale, return_inverse=True)[1]
    rows = np.arange(len(seeds))
    while len((pairs := touching(groups[rows], boxes[rows]))[0]):
        leaders = rows[leaders_of(*pairs, np.arange(len(rows)))]
        np.minimum.at(boxes[:, :2], leaders, boxes[rows, :2])
        np.maximum.at(boxes[:, 2:], leaders, boxes[rows, 2:])
        rows = rows[leaders == rows]
    corners = np.minimum((boxes * cells)[rows].round().astype(int), np.tile(pictures.sizes[seeds.picture[rows]], 2))
    columns = zip(seeds.picture[rows].tolist(), corners.tolist(), scales[rows].tolist(), strict=True)
    views = (
        View(picture, x0, y0, x1, y1, scale) for picture, (x0, y0, x1, y1), scale in columns if x1 > x0 and y1 > y0
    )
    return sorted(views, key=lambda view: (view.top, view.left))
