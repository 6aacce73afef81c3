"""Fuses finished words from several spotters, whatever their polygons."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from dataclasses import replace

import numpy as np
import shapely

from signspot.geometry.overlaps import RIVAL_COVER, Overlaps
from signspot.geometry.polygons import region, region_overlaps
from signspot_client import BadOptionError, Word
from signspot_client.options import FUSION_RULES
from signspot_client.results import Polygon

SAME_IOU = 0.5  # equation 4


def survivors(members: list[list[Word]], rule: str) -> dict[int, Word]:
    """The words that remain, most confident first, each under its position counted through all the members.

    The order of `members` does not change which remain.
    """
    if rule not in FUSION_RULES:
        raise BadOptionError(f"unknown fusion rule {rule!r}: choose from {', '.join(FUSION_RULES)}")
    given = [word for words in members for word in words]
    # Members are numbered by what they hold, so that even exact ties do not depend on their order.
    by_content = sorted(range(len(members)), key=lambda member: sorted(map(_rank, members[member])))
    owners = np.repeat(np.argsort(by_content), [len(member) for member in members])
    order = sorted(range(len(given)), key=lambda at: (_rank(given[at]), owners[at]))
    words, owners = [given[at] for at in order], owners[order]
    regions = np.array([region(word.polygon) for word in words], object)
    overlaps = region_overlaps(regions)
    # A member's own words never compete: it has already decided that they are different words.
    overlaps = overlaps.where(owners[overlaps.first] != owners[overlaps.second])
    fused = _paper_rule(words, regions, overlaps) if rule == "paper" else _vote(words, overlaps)
    return {order[index]: word for index, word in fused.items()}


def _rank(word: Word) -> tuple[float, str, Polygon]:
    return -word.confidence, word.text, word.polygon


def _paper_rule(words: list[Word], regions: np.ndarray, overlaps: Overlaps) -> dict[int, Word]:
    """Equations 1 to 4: boxes apart all stay; at IoU 0.5 or more two become their intersection, with the more
    confident text; below it each loses the part that they share."""
    leaders = overlaps.where(overlaps.iou >= SAME_IOU).leaders(np.arange(len(words)))
    merged = regions.copy()
    for index, leader in enumerate(leaders):
        if leader != index:
            merged[leader] = shapely.intersection(merged[leader], regions[index])
    trimmed = merged.copy()
    for a, b in zip(leaders[overlaps.first], leaders[overlaps.second], strict=True):
        if a != b:
            trimmed[a], trimmed[b] = trimmed[a].difference(merged[b]), trimmed[b].difference(merged[a])
    fused = {}
    for index in np.unique(leaders):
        if trimmed[index] is regions[index]:
            fused[index] = words[index]
        elif pieces := [part for part in shapely.get_parts(trimmed[index]) if part.area > 0]:
            # A word has one ring, so a box that is cut in two keeps its larger piece, and a hole is not shown.
            ring = shapely.orient_polygons(max(pieces, key=shapely.area)).exterior.coords[:-1]
            start = np.linalg.norm(np.array(ring) - words[index].polygon[0], axis=1).argmin()
            points = np.roll(ring, -start, 0).round(1).tolist()
            fused[index] = replace(words[index], polygon=tuple((x, y) for x, y in points))
    return fused


def _vote(words: list[Word], overlaps: Overlaps) -> dict[int, Word]:
    """Members that mark one word vote on its text with their confidence; then the best supported rival stays."""
    leaders = overlaps.where(overlaps.iou >= SAME_IOU).leaders(np.arange(len(words)))
    ballots: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, (word, leader) in enumerate(zip(words, leaders.tolist(), strict=True)):
        ballots[leader][unicodedata.normalize("NFC", word.text).casefold()].append(index)
    support = {}
    for ballot in ballots.values():
        votes = {voters[0]: sum(words[v].confidence for v in voters) * bool(text) for text, voters in ballot.items()}
        elected = max(votes, key=lambda index: votes[index])
        support[elected] = votes[elected]
    order = np.array(sorted(support, key=lambda index: (-support[index], index)), int)
    standing = np.isin(overlaps.first, order) & np.isin(overlaps.second, order)
    everyone = np.concatenate([order, np.setdiff1d(np.arange(len(words)), order)])
    kept = order[overlaps.where(standing & (overlaps.cover > RIVAL_COVER)).leaders(everyone)[order] == order]
    return {index: words[index] for index in sorted(kept)}
