"""Forms lines of outlines, has them read whole, and sets their words beside the outlines."""

from __future__ import annotations

import numpy as np

from signspot.detection.merging import standing
from signspot.geometry.contours import bounds, directions, heights, lengths, midline, sections
from signspot.geometry.overlaps import RIVAL_COVER, Overlaps, areas, leaders_of, ranks, shared_areas, touching
from signspot.geometry.pictures import Pictures
from signspot.geometry.strips import strips
from signspot.geometry.table import Table
from signspot.layout.lines import chain
from signspot.recognition.cascade import Cascade
from signspot.recognition.lexicon import known_shares
from signspot.recognition.line_words import read_strips
from signspot.spotting.cover import best_cover
from signspot.spotting.row_ink import ink_on_rows

# In heights.
MAX_SPACE = 2.5  # that a strip bridges, so that it passes over what the detectors missed
REACHES = (2.0, 5.0, 8.0)  # past a line's ends, round by round for as long as new words turn up there
LONGEST = 21
INSET = 0.3  # from an outline's end to the middle of its outer letter...
LOOSE_INSET = 0.65  # ...which may be a wide one...
MOST_INSET = 0.9  # ...unless it holds another letter
MOST_OVERHANG = 1.0  # an outline may miss a word's punctuation, or a letter
HEIGHT_RATIO = 2.2

# Likelihoods from which a line's word counts, in a photo and in print, where the line reader is at its best.
POSSIBLE = 0.85, 0.1  # it is a rival to the outlines
CREDIBLE = 0.85, 0.5  # it may stretch an outline, or lead a strip further
PRINT = 0.6  # a picture is print if its lines' words are this likely on average
SAME_IOU = 0.5


def read_lines(cascade: Cascade, index: int, pictures: Pictures, outlines: Table) -> Table:
    """`outlines` with the opinions of line reader `index`, and its words that no outline marks as new rows.

    An outline is left out if it is not promising and no line's word confirms it, or if it lost to its rivals anyway
    and the line is sure of what lies under it.
    """
    backbone = _without_rivals(outlines, np.flatnonzero(outlines.promising))
    if not len(backbone):
        return outlines[backbone]
    found = words = _read(cascade, index, pictures, outlines[backbone], REACHES[0])
    # Where the first lines read like print, even a weak outline is likely to be a word, as a table's lone digits are.
    in_print = np.bincount(words.picture, words.likelihood - PRINT, len(pictures.sizes)) > 0
    hints = outlines[_without_rivals(outlines, np.flatnonzero(~outlines.promising & in_print[outlines.picture]))]
    hints = hints[_under(hints, Table.join([outlines[backbone], words[~words.cut]])) < RIVAL_COVER]
    tried = hints[np.zeros(0, int)]
    for reach in REACHES[1:]:
        # A line goes on unseen at a word that its strip's end cuts, and wherever there is ink on its row.
        credible = found[_above(found, CREDIBLE, in_print)]
        seeds = Table.join([hints, credible[credible.cut], ink_on_rows(pictures, credible[~credible.cut])])
        known = Table.join([tried, words[(words.likelihood * words.parted > CREDIBLE[1]) & ~words.cut]])
        seeds = seeds[_without_rivals(seeds, np.flatnonzero(_under(seeds, known) < RIVAL_COVER))]
        if not len(seeds):
            break
        found, tried = _read(cascade, index, pictures, seeds, reach), seeds
        words = Table.join([words, found])
    return _merged(outlines, backbone, _distinct(words[~words.cut]), in_print, cascade)


def _above(words: Table, limits: tuple[float, float], in_print: np.ndarray) -> np.ndarray:
    return words.likelihood > np.take(limits, in_print[words.picture].astype(int))


def _without_rivals(outlines: Table, rows: np.ndarray) -> np.ndarray:
    own = outlines[rows]
    overlaps = Overlaps.among(own.picture, own.contour)
    return rows[best_cover(standing(own) ** 2 * lengths(own.contour), overlaps.where(overlaps.cover > RIVAL_COVER))]


def _read(cascade: Cascade, index: int, pictures: Pictures, seeds: Table, reach: float) -> Table:
    order, starts = chain(seeds.picture, seeds.contour, MAX_SPACE)
    bands, firsts = strips(seeds.contour[order], starts, LONGEST, reach)
    return read_strips(cascade, index, pictures, seeds[order[firsts]].with_columns(contour=bands))


def _pairs(words: Table, others: Table) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word and other row that may overlap, with the area that they share."""
    boxes = bounds(np.concatenate([words.contour, others.contour]))
    word, other = np.sort(touching(np.concatenate([words.picture, others.picture]), boxes), 0)
    across = (word < len(words)) & (other >= len(words))
    word, other = word[across], other[across] - len(words)
    return word, other, shared_areas(words.contour[word], others.contour[other])


def _under(words: Table, others: Table) -> np.ndarray:
    """The share of each word that lies under the others."""
    word, _, shared = _pairs(words, others)
    return np.bincount(word, shared, len(words)) / (areas(words.contour) + 1e-6)


def _distinct(words: Table) -> Table:
    """Strips overlap, so some words are read twice."""
    overlaps = Overlaps.among(words.picture, words.contour)
    same = overlaps.where(overlaps.iou > SAME_IOU)
    order = np.argsort(-words.likelihood * words.parted, kind="stable")
    return words[leaders_of(same.first, same.second, order) == np.arange(len(words))]


def _merged(outlines: Table, backbone: np.ndarray, words: Table, in_print: np.ndarray, cascade: Cascade) -> Table:
    word, outline, shared = _pairs(words, outlines)
    word_areas, outline_areas = areas(words.contour) + 1e-6, areas(outlines.contour) + 1e-6
    middles, tall = midline(outlines.contour)[outline], heights(outlines.contour)[outline]
    line_height = heights(words.contour)[word]
    on_the_line = (np.abs(np.log(line_height / (tall + 1e-3) + 1e-3)) < np.log(HEIGHT_RATIO)) & (
        (directions(words.contour)[word] * directions(outlines.contour)[outline]).sum(1) > 0.7
    )
    # How far inside each end of the outline the word's outer letter lies.
    inward = middles[:, [3, 12]] - middles[:, [0, 15]]
    inward /= np.linalg.norm(inward, axis=2, keepdims=True) + 1e-6
    insets = ((words.inner[word] - middles[:, [0, 15]]) * inward).sum(2) / line_height[:, None]
    least = np.where(_above(words, CREDIBLE, in_print)[word], -MOST_OVERHANG, -0.1)
    same = on_the_line & (shared > RIVAL_COVER * np.minimum(word_areas[word], outline_areas[outline]))
    same &= (insets.min(1) > least) & (insets.max(1) < MOST_INSET)
    misfit = np.abs(insets - INSET).sum(1)
    matches = _best(_best(np.flatnonzero(same), word, misfit), outline, misfit)

    rows, read = outline[matches], words[word[matches]]
    # An end moves to the word's outer letter if it falls short of it, or runs on over a neighbour's.
    misplaced = (insets < 0) | ((insets > LOOSE_INSET) & (least < -0.1)[:, None])
    growth = ((INSET - insets) * misplaced * (line_height / lengths(outlines.contour)[outline])[:, None])[matches]
    stretched = sections(outlines.contour[rows], -growth[:, 0], 1 + growth[:, 1])
    columns = {name: getattr(read, name) for name in ("opinions", "options", "seen", "on_line", "likelihood", "parted")}
    outlines = outlines.with_rows(rows, contour=stretched, **columns)

    # A new row takes the detectors' evidence from the outline that covers most of it.
    nearest = _best(np.flatnonzero(on_the_line), word, -shared)
    cover = (shared / np.minimum(word_areas[word], outline_areas[outline]))[nearest].clip(max=1)
    inherited = {name: np.zeros(len(words)) for name in ("score", "kernel", "votes")}
    for name, column in inherited.items():
        column[word[nearest]] = getattr(outlines, name)[outline[nearest]] * cover
    new = _above(words, POSSIBLE, in_print)
    new[word[matches]] = False
    zeros = np.zeros(len(words))
    added = words.with_columns(**inherited, upside_down=zeros, outlined=zeros)[new]

    certain = cascade.settled_on_line(words)[word]
    explained = (np.bincount(outline, shared * certain, len(outlines)) / outline_areas).clip(max=1)
    explained[rows] = 0
    needed = outlines.promising & (explained < RIVAL_COVER)
    needed[backbone] = needed[rows] = True
    unknown = 1 - known_shares(words.options[:, 0])
    foreign = np.bincount(outline, shared * on_the_line * unknown[word], len(outlines)) / outline_areas
    return Table.join([outlines.with_columns(explained=explained, foreign=foreign)[needed], added])


def _best(pairs: np.ndarray, owners: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Of the `pairs` that each owner has, the one of least cost."""
    pairs = pairs[np.lexsort((costs[pairs], owners[pairs]))]
    return pairs[ranks(owners[pairs]) == 0]
