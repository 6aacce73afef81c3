"""One look at some views of a photo: the trunk, each chosen detector, then the contour stages."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from signspot.contours import bounds, heights
from signspot.detection import db, sast
from signspot.detection.candidates import Candidates
from signspot.detection.stages import refine
from signspot.detection.views import Pyramid, Sheet, View, pack
from signspot.networks import Networks
from signspot.weights import Thresholds
from signspot_client import Options

SAME_BOX = 0.6  # IoU above which another detector's outline adds nothing to CT-Net's


@dataclass
class Looker:
    networks: Networks
    thresholds: Thresholds
    options: Options
    counts: Counter[str]

    def look(self, photo: Pyramid, views: list[View]) -> Candidates:
        found = []
        for sheet in pack([tile for view in views for tile in view.tiles()]):
            maps = self.networks.run("trunk", image=sheet.render(photo, self.networks.side_step)[None])
            if maps["scores"][0, -1] > self.thresholds.candidate and (parts := _halves(sheet)):
                # There are more words than the trunk can list, so they are shared between two calls.
                found += [self.look(photo, part) for part in parts]
            else:
                found.append(_onto_photo(self._detect(maps), sheet, photo))
        return Candidates.join(found)

    def _detect(self, maps: dict[str, Any]) -> Candidates:
        names = self.options.detectors
        outlines = {name: self._outlines(name, maps) for name in names}
        # In the default ensemble CT-Net's stages refine and re-score every member's outlines, so scores compare.
        share_stages = "ctnet" in names and self.options.fusion != "paper"
        if share_stages:
            known = outlines["ctnet"][0]
            for name in sorted(set(names) - {"ctnet"}):
                novel = _best_box_iou(outlines[name][0], known) < SAME_BOX
                outlines[name] = outlines[name][0][novel], outlines[name][1][novel]
        contours, scores = (np.concatenate(parts) for parts in zip(*outlines.values(), strict=True))
        members = np.repeat(np.arange(len(names)), [len(found) for found, _ in outlines.values()])
        verdicts = np.stack([scores, np.zeros_like(scores)], 1)
        staged = np.array([share_stages or name == "ctnet" for name in names])[members]
        stop = self.thresholds if self.options.early_stop else None
        contours[staged], verdicts[staged] = refine(
            self.networks, maps["features"], contours[staged], stop, self.counts
        )
        scores, upside_down = verdicts.T
        kernel = db.belief(maps["kernels"][0], contours) if "db" in names and share_stages else scores
        ones = np.ones(len(contours), np.float32)
        return Candidates(contours, scores, upside_down, kernel, ones, ones == 0, members)

    def _outlines(self, name: str, maps: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
        if name == "ctnet":
            strong = maps["scores"][0] > self.thresholds.candidate
            return maps["contours"][0, strong], maps["scores"][0, strong]
        if name == "sast":
            contours, scores = sast.outlines(self.networks.run("sast", features=maps["features"])["maps"][0])
        else:
            contours, scores = db.outlines(maps["kernels"][0])
        return contours, 2 * scores - 1  # a blob's mean is over a half by construction


def _best_box_iou(contours: np.ndarray, others: np.ndarray) -> np.ndarray:
    a, b = bounds(contours)[:, None], bounds(others)[None]
    shared = (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(-1)
    union = (a[..., 2:] - a[..., :2]).prod(-1) + (b[..., 2:] - b[..., :2]).prod(-1) - shared
    return (shared / (union + 1e-6)).max(1, initial=0)


def _halves(sheet: Sheet) -> list[list[View]]:
    if len(sheet.views) > 1:
        return [sheet.views[::2], sheet.views[1::2]]
    return [[half] for half in sheet.views[0].halves()]


def _onto_photo(found: Candidates, sheet: Sheet, photo: Pyramid) -> Candidates:
    """Gives each candidate to the view under its centre, and moves it into the photo's pixels."""
    centres, boxes = found.contours.mean(1)[:, None], sheet.boxes
    inside = ((centres >= boxes[:, :2]) & (centres <= boxes[:, 2:])).all(2)
    found, owners = found[inside.any(1)], inside.argmax(1)[inside.any(1)]
    boxes, views = boxes[owners], np.array(sheet.views, np.float32)[owners]
    room = (bounds(found.contours) - boxes) * (1, 1, -1, -1)
    inner_sides = views[:, :4] != (0, 0, photo.width, photo.height)
    found.cut = ((room < 0.15 * heights(found.contours)[:, None] + 1) & inner_sides).any(1)
    found.scales = views[:, 4]
    stretch = (views[:, 2:4] - views[:, :2]) / (boxes[:, 2:] - boxes[:, :2])
    found.contours = ((found.contours - boxes[:, None, :2]) * stretch[:, None] + views[:, None, :2]).astype(np.float32)
    return found
