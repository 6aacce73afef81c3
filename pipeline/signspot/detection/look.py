"""One look at some views of a photo: the trunk, each chosen detector, then the contour stages."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from signspot.detection import db, sast
from signspot.detection.candidates import Candidates
from signspot.detection.stages import refine
from signspot.detection.views import Pyramid, Sheet, View, pack
from signspot.geometry.contours import bounds, heights, midline
from signspot.networks.interface import Networks
from signspot.networks.weights import Thresholds
from signspot_client import Options

# In heights: outlines this close would come out of the stages the same, so only the first goes in.
ALIKE = 0.6
ALIKE_ACROSS_MEMBERS = 1.0
# A weak or tiny outline is not worth the stages. It stays, with a score of 0, as a hint of where to look closer.
HINT = 0.75  # of the threshold for a candidate
LEGIBLE = 8  # pixels


@dataclass
class Looker:
    networks: Networks
    thresholds: Thresholds
    options: Options
    counts: Counter[str]

    @property
    def _shares_stages(self) -> bool:
        """In the default ensemble CT-Net's stages refine and re-score every member's outlines, so scores compare."""
        return "ctnet" in self.options.detectors and self.options.fusion != "paper"

    def look(self, photo: Pyramid, views: list[View]) -> Candidates:
        found = []
        for sheet in pack([tile for view in views for tile in view.tiles()]):
            maps = self.networks.run("trunk", image=sheet.render(photo, self.networks.side_step)[None])
            if maps["scores"][0, -1] > self.thresholds.candidate and (parts := _halves(sheet)):
                # There are more words than the trunk can list, so they are shared between two calls.
                found += [self.look(photo, part) for part in parts]
            else:
                found.append(_onto_photo(self._refine(maps, self._propose(maps)), sheet, photo))
        return Candidates.join(found)

    def _propose(self, maps: dict[str, Any]) -> Candidates:
        """Every member's outlines, in the sheet's pixels."""
        names, parts = self.options.detectors, list[Candidates]()
        for name in sorted(names, key=lambda name: (name != "ctnet", name)):
            contours, scores = self._outlines(name, maps)
            part = Candidates.of(contours, scores, name)
            if name == "ctnet":
                part = part[~np.tril(_gaps(contours, contours) < ALIKE, -1).any(1)]
            elif self._shares_stages:
                part = part[~(_gaps(contours, parts[0].contours) < ALIKE_ACROSS_MEMBERS).any(1)]
            parts.append(part)
        return Candidates.join(parts)

    def _outlines(self, name: str, maps: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
        if name == "ctnet":
            hints = maps["scores"][0] > HINT * self.thresholds.candidate
            scores = maps["scores"][0, hints]
            return maps["contours"][0, hints], scores * (scores > self.thresholds.candidate)
        if name == "sast":
            contours, scores = sast.outlines(self.networks.run("sast", features=maps["features"])["maps"][0])
        else:
            contours, scores = db.outlines(maps["kernels"][0])
        return contours, 2 * scores - 1  # a blob's mean is over a half by construction

    def _refine(self, maps: dict[str, Any], found: Candidates) -> Candidates:
        found.scores *= heights(found.contours) >= LEGIBLE
        staged = (found.scores > 0) & ((found.members == "ctnet") | self._shares_stages)
        stop = self.thresholds if self.options.early_stop else None
        moved, verdicts = refine(self.networks, maps["features"], found.contours[staged], stop, self.counts)
        found.contours[staged], (found.scores[staged], found.upside_down[staged]) = moved, verdicts.T
        with_db = "db" in self.options.detectors and self._shares_stages
        found.kernel = db.belief(maps["kernels"][0], found.contours) if with_db else found.scores
        return found


def _gaps(contours: np.ndarray, others: np.ndarray) -> np.ndarray:
    """How far each contour's ends and height are from each other's, in its own heights."""
    (start, end), (other_start, other_end) = (
        (midline(each)[:, [0, -1]] @ np.array([1, 1j], np.complex64)).T for each in (contours, others)
    )
    tall = heights(contours)[:, None]
    apart = np.maximum(np.abs(start[:, None] - other_start), np.abs(end[:, None] - other_end))
    return np.maximum(apart, np.abs(tall - heights(others))) / (tall + 1e-3)


def _halves(sheet: Sheet) -> list[list[View]]:
    if len(sheet.views) > 1:
        return [sheet.views[::2], sheet.views[1::2]]
    return [[half] for half in sheet.views[0].halves()]


def _onto_photo(found: Candidates, sheet: Sheet, photo: Pyramid) -> Candidates:
    """Gives each candidate to the view under its centre, and moves it into the photo's pixels."""
    owners = sheet.owners(found.contours)
    found, owners = found[owners >= 0], owners[owners >= 0]
    boxes, views = sheet.boxes[owners], np.array(sheet.views, np.float32)[owners]
    room = (bounds(found.contours) - boxes) * (1, 1, -1, -1)
    inner_sides = views[:, :4] != (0, 0, photo.width, photo.height)
    cut = ((room < 0.15 * heights(found.contours)[:, None] + 1) & inner_sides).any(1)
    stretch = (views[:, 2:4] - views[:, :2]) / (boxes[:, 2:] - boxes[:, :2])
    contours = (found.contours - boxes[:, None, :2]) * stretch[:, None] + views[:, None, :2]
    return replace(found, contours=contours.astype(np.float32), scales=views[:, 4], cut=cut)
