"""One look at views of some pictures: the trunk, each chosen detector, then the contour stages."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from signspot.detection.ctnet import CtNet, refine
from signspot.detection.db import Db
from signspot.detection.detector import Detector, Seen
from signspot.detection.sast import Sast
from signspot.detection.views import Sheet, View, pack
from signspot.geometry.contours import bounds, heights, midline, sizes
from signspot.geometry.overlaps import ranks, touching
from signspot.geometry.pictures import Pastes, Pictures
from signspot.geometry.table import Table
from signspot.networks.interface import MAX_SHEETS, Networks
from signspot.networks.weights import Member, Thresholds

KINDS: dict[str, type[Detector]] = {"ctnet": CtNet, "db": Db, "sast": Sast}

# In heights: outlines this close would come out of the stages the same, so only the first goes in.
ALIKE = 0.6
ALIKE_ACROSS_DETECTORS = 1.0
LEGIBLE = 8  # pixels. A lower outline is not worth the stages, and stays only as a hint of where to look closer
MOST_PIXELS = 24_000_000  # of the sheets whose feature maps are held at once


def detector_of(member: Member) -> Detector:
    return KINDS[member.kind](member.graph, **member.settings)


@dataclass(frozen=True)
class Looker:
    networks: Networks
    detectors: tuple[Detector, ...]
    thresholds: Thresholds
    early_stop: bool
    counts: Counter[str]

    @property
    def staged(self) -> bool:
        return any(detector.has_stages for detector in self.detectors)

    def look(self, pictures: Pictures, views: list[View]) -> Table:
        """The outlines in `views`, in their pictures' pixels. There must be a view."""
        tiles: dict[int, list[View]] = defaultdict(list)
        for view in views:
            tiles[view.picture] += view.tiles()
        waiting, found = [sheet for own in tiles.values() for sheet in pack(own)], []
        while waiting:
            areas = itertools.accumulate(math.prod(sheet.size()) for sheet in waiting)
            count = sum(area <= MOST_PIXELS for area in areas)
            sheets, seen = self._run_trunk(pictures, waiting[:count])
            # Where there are more words than a detector can list, they are shared between two sheets.
            crowded = {at for detector in self.detectors for at in detector.overflows(seen, self.thresholds)}
            halves = {at: parts for at in sorted(crowded) if (parts := sheets[at].halves())}
            waiting = waiting[count:] + [half for parts in halves.values() for half in parts]
            outlines = self._propose(seen)
            outlines = self._refine(seen, outlines[~np.isin(outlines.picture, list(halves))] if halves else outlines)
            found.append(_onto_pictures(outlines, sheets, pictures))
        return Table.join(found)

    def _run_trunk(self, pictures: Pictures, sheets: list[Sheet]) -> tuple[list[Sheet], Seen]:
        """Sheets of one size share a call. Also returns them in the order of the calls."""
        calls = list(_by_size(sheets, self.networks.side_step))
        feeds = [{"image": pictures.sheets(_pastes(own), len(own), *size)} for size, own in calls]
        return [sheet for _, own in calls for sheet in own], Seen(self.networks, self.networks.run_all("trunk", feeds))

    def _propose(self, seen: Seen) -> Table:
        """Every detector's outlines. Until they are moved, a row's picture is its sheet."""
        answers = [detector.outlines(seen, self.thresholds) for detector in self.detectors]
        sheets, contours, scores = map(np.concatenate, zip(*answers, strict=True))
        detectors = np.repeat(np.arange(len(answers)), [len(answer.sheets) for answer in answers])
        found = Table(picture=sheets, contour=contours, score=scores, detector=detectors)
        rows = np.flatnonzero(~self._repeats(found)) if self.staged else np.arange(len(found))
        return found[rows[sheets[rows].argsort(kind="stable")]]

    def _repeats(self, found: Table) -> np.ndarray:
        """Whether each outline is so like an earlier one, of the detector with the stages, as to add nothing."""
        ends, tall = midline(found.contour)[:, ::15], heights(found.contour)
        leads = np.array([detector.has_stages for detector in self.detectors])[found.detector]
        first, second = touching(found.picture, np.hstack([ends[:, 0] - tall[:, None], ends[:, 0] + tall[:, None]]))
        swap = np.where(leads[first] == leads[second], first > second, leads[second])
        earlier, later = np.where(swap, second, first), np.where(swap, first, second)
        apart = np.maximum(sizes(ends[earlier] - ends[later]).max(1), np.abs(tall[earlier] - tall[later]))
        repeats = np.zeros(len(found), bool)
        for followers, reach in ((leads, ALIKE), (~leads, ALIKE_ACROSS_DETECTORS)):
            repeats[later[(leads & ~repeats)[earlier] & followers[later] & (apart < reach * tall[later])]] = True
        return repeats

    def _refine(self, seen: Seen, found: Table) -> Table:
        scores = found.score * (heights(found.contour) >= LEGIBLE)
        found = found.with_columns(score=scores, upside_down=np.zeros_like(scores))
        if self.staged:
            rows, stop = np.flatnonzero(scores), self.thresholds if self.early_stop else None
            moved, verdicts = refine(seen, found.picture[rows], found.contour[rows], stop, self.counts)
            found = found.with_rows(rows, contour=moved, score=verdicts[:, 0], upside_down=verdicts[:, 1])
        beliefs = (detector.belief(seen, found.picture, found.contour) for detector in self.detectors if self.staged)
        return found.with_columns(kernel=next((belief for belief in beliefs if belief is not None), found.score))


def _by_size(sheets: list[Sheet], side_step: int) -> Iterator[tuple[tuple[int, int], list[Sheet]]]:
    groups = defaultdict(list)
    for sheet in sheets:
        groups[sheet.size(side_step)].append(sheet)
    for size, group in groups.items():
        yield from ((size, group[start : start + MAX_SHEETS]) for start in range(0, len(group), MAX_SHEETS))


def _pastes(sheets: list[Sheet]) -> Pastes:
    rows = np.array(
        [(at, *view[:5], *box) for at, sheet in enumerate(sheets) for view, box in zip(*sheet, strict=True)]
    )
    return Pastes(rows[:, 0], rows[:, 1], rows[:, 2:6], rows[:, 6:])


def _onto_pictures(found: Table, sheets: list[Sheet], pictures: Pictures) -> Table:
    """Gives each outline to the view under its centre, and moves it into that picture's pixels."""
    pastes, scales = _pastes(sheets), np.array([view.scale for sheet in sheets for view in sheet.views], np.float32)
    rows = np.repeat(np.arange(len(found)), np.bincount(pastes.sheet)[found.picture])
    views = pastes.sheet.searchsorted(found.picture)[rows] + ranks(rows)
    x, y = ((found.contour[:, 7:9] + found.contour[:, 23:25]).sum(1) / 4)[rows].T
    left, top, right, bottom = pastes.target[views].T
    inside = (left <= x) & (x <= right) & (top <= y) & (y <= bottom)
    found, views = found[rows[inside]], views[inside]
    source, target, picture = pastes.source[views], pastes.target[views], pastes.picture[views]
    room = (bounds(found.contour) - target) * (1, 1, -1, -1)
    inner_sides = source != np.hstack([np.zeros((len(picture), 2), int), pictures.sizes[picture]])
    cut = ((room < 0.15 * heights(found.contour)[:, None] + 1) & inner_sides).any(1)
    stretch = (source[:, 2:] - source[:, :2]) / (target[:, 2:] - target[:, :2])
    contours = (found.contour - target[:, None, :2]) * stretch[:, None] + source[:, None, :2]
    return found.with_columns(picture=picture, contour=contours.astype(np.float32), scale=scales[views], cut=cut)
