"""From a batch of pictures to their pages: the steps, and the one function that takes them in order."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from signspot.detection.look import Looker, detector_of
from signspot.detection.merging import merged_outlines
from signspot.detection.presets import PRESETS
from signspot.detection.rounds import outline
from signspot.geometry.contours import lengths, sections
from signspot.geometry.overlaps import RIVAL_COVER, Overlaps, ranks
from signspot.geometry.pictures import Pictures
from signspot.geometry.table import Table
from signspot.layout.lines import chain
from signspot.networks.interface import Networks
from signspot.networks.weights import Weights
from signspot.recognition.cascade import ALREADY_CUT, OUTLINED, Cascade
from signspot.recognition.lexicon import known_shares, lengths_of, shipped_lexicon
from signspot.recognition.opinions import Recognizer, unread
from signspot.recognition.poses import headings, other_poses, usual_poses, without_parts
from signspot.recognition.spelling import Speller, restricted
from signspot.spotting import assemble
from signspot.spotting.context import line_support, seem_foreign
from signspot.spotting.cover import best_cover
from signspot.spotting.judges import ON_LINES, Judges, outline_evidence, pose_evidence, text_evidence
from signspot.spotting.line_reading import read_lines
from signspot.spotting.orientation import needed_turns, turned_back
from signspot_client import Options, Page

PARTLY_KNOWN = 0.3  # the most confidence in a word with a letter from outside the alphabet, which cannot be right


def spot(steps: Steps, pictures: Pictures) -> list[Page]:
    """A page for each picture, which does not depend on the others."""

    def first_readings(pictures: Pictures, chosen: np.ndarray) -> Table:
        words = steps.outline(pictures, chosen)
        words = steps.read_lines(pictures, words)
        return steps.pose(pictures, words)

    count = len(pictures.sizes)
    regions, corners = steps.regions(pictures)
    words = first_readings(regions, np.arange(count))
    turns = steps.turns(words, count)
    upright = regions.turned(turns)
    if turns.any():  # the detectors see upright words best
        words = Table.join([words[turns[words.picture] == 0], first_readings(upright, np.flatnonzero(turns))])
    words = steps.choose(upright, words)
    words = steps.spell(words)
    contours = turned_back(words, turns, regions.sizes) + corners[words.picture, None]
    return assemble.pages(
        pictures.sizes, turns, words.picture, contours, words.text.tolist(), words.confidence, pictures.colours
    )


class Steps:
    """Each takes a table and returns a new one. They add the work that they do to `counts`."""

    framing, text_judge = OUTLINED, "text"

    def __init__(
        self, networks: Networks, weights: Weights, judges: Judges, options: Options, counts: Counter[str]
    ) -> None:
        self._weights, self._judges, self._preset = weights, judges, PRESETS[options.preset]
        usual, caution = weights.thresholds, self._preset.caution
        self._thresholds, self._options = usual, options
        detectors = tuple(detector_of(weights.members[name]) for name in weights.detectors if name in options.detectors)
        stop = replace(usual, sure_word=usual.sure_word * caution)
        self._looker = Looker(networks, detectors, stop, options.early_stop, counts)
        recognizers = tuple(Recognizer.of(weights.members[name], weights.alphabet) for name in options.recognizers)
        self._cascade = Cascade(
            networks, recognizers, usual.sure_reading * caution, usual.sure_on_line * caution, self.framing, counts
        )
        in_words = not options.crops and not weights.whole_lines  # or there are no lines to part into words
        self._line_readers = [index for index, each in enumerate(recognizers) if each.reads_lines and in_words]
        self._on_lines = ON_LINES if self._line_readers else ""
        self._speller = Speller(shipped_lexicon(), options.vocabulary)

    def regions(self, pictures: Pictures) -> tuple[Pictures, np.ndarray]:
        """The part of each picture that is to be read, and its top left. One that misses its picture is a pixel."""
        if not self._options.region:
            return pictures, np.zeros(pictures.sizes.shape, np.float32)
        starts, stops = np.minimum(np.reshape(self._options.region, (2, 1, 2)), pictures.sizes)
        missed = (starts == stops).any(1, keepdims=True)
        return pictures.within(np.where(missed, (0, 0, 1, 1), np.hstack([starts, stops]))), starts.astype(np.float32)

    def outline(self, pictures: Pictures, chosen: np.ndarray) -> Table:
        """The outlines in the `chosen` pictures. Some are rivals, and some are no words."""
        return merged_outlines(self._looker, outline(self._looker, pictures, chosen, self._preset))

    def read_lines(self, pictures: Pictures, outlines: Table) -> Table:
        """The outlines in their usual poses, and the words of the lines that they form."""
        words = unread(self._cascade.recognizers, usual_poses(outlines))
        if not self._line_readers:
            return words[words.promising]
        return read_lines(self._cascade, self._line_readers[0], pictures, words)

    def pose(self, pictures: Pictures, words: Table) -> Table:
        """Each word read in its best pose, with the `chance` that this is right."""
        usual = self._read(pictures, words.with_columns(subject=np.arange(len(words))))
        usual = usual.with_columns(support=line_support(usual))
        others = self._read(pictures, unread(self._cascade.recognizers, self._other_poses(pictures, usual)))
        poses = Table.join([usual, without_parts(others, usual)])
        poses = poses.with_columns(support=line_support(poses))
        evidence = pose_evidence(poses, np.arange(len(poses)) < len(usual), self.framing is ALREADY_CUT)
        chances = self._judges.chance("pose", poses, evidence)
        order = np.lexsort((-chances, poses.subject))
        return poses.with_columns(chance=chances)[order[ranks(poses.subject[order]) == 0]]

    def turns(self, words: Table, pictures: int) -> np.ndarray:
        return needed_turns(words.picture, headings(words), words.chance, pictures)

    def choose(self, pictures: Pictures, rivals: Table) -> Table:
        """The outlines that mark words. Only the likely winners get every opinion, and are then judged again."""
        overlaps, detectors = Overlaps.among(rivals.picture, rivals.contour), self._looker.detectors
        judge = "+".join(dict.fromkeys(detector.judge for detector in detectors)) + self._on_lines
        staged = np.array([detector.has_stages for detector in detectors])
        ink = lengths(rivals.contour)
        for least in (self._thresholds.worth_second_opinion, self._thresholds.word):
            chances = self._judges.chance(judge, rivals, outline_evidence(rivals, overlaps, staged))
            # What can be read beside a good word is better given, with its low confidence, than dropped.
            vouched = rivals.support * np.maximum(rivals.on_line.sum(1).clip(max=1), rivals.likelihood)
            worth = (chances - least ** (1 + 2 * vouched)) * ink
            kept = best_cover(worth, overlaps.where(overlaps.cover > RIVAL_COVER))
            rivals = self._cascade.settle(pictures, rivals, kept)
        return rivals.with_columns(chance=chances)[kept]

    def spell(self, words: Table) -> Table:
        """With each word's `text` and `confidence`, and without the illegible ones."""
        words = restricted(words, self._options.letters) if self._options.letters else words
        order, starts = chain(words.picture, words.contour)
        words, follows = words[order], np.ones(len(words), bool)
        follows[starts] = False
        spelled = self._speller.spell(words, follows)
        words = words.with_columns(text=spelled.text)
        confidence = self._judges.chance(self.text_judge + self._on_lines, words, text_evidence(words, spelled))
        confidence = np.where(seem_foreign(words), confidence.clip(max=PARTLY_KNOWN), confidence)
        known = known_shares(words.text)
        words = words.with_columns(confidence=confidence * np.where(known < 1, known * PARTLY_KNOWN, 1))
        return self._as_reported(words[words.text != ""])

    def _read(self, pictures: Pictures, poses: Table) -> Table:
        return self._cascade.glance(pictures, poses)

    def _other_poses(self, pictures: Pictures, usual: Table) -> Table:
        return other_poses(pictures, usual, np.arange(len(usual)), self._thresholds)

    def _as_reported(self, words: Table) -> Table:
        words = words[words.confidence >= self._thresholds.legible]
        return words if self._weights.whole_lines else split_at_spaces(words)


def split_at_spaces(words: Table) -> Table:
    """An outline that turned out to hold several words is shared between them by their letters."""
    spaced = np.array([" " in text for text in words.text], bool)
    if not spaced.any():
        return words
    found = [(row, part) for row in np.flatnonzero(spaced).tolist() for part in re.finditer(r"\S+", words.text[row])]
    parts, spans = words[np.array([row for row, _ in found])], np.array([part.span() for _, part in found])
    texts = np.array([part[0] for _, part in found], object)
    parts = parts.with_columns(contour=sections(parts.contour, *spans.T / lengths_of(parts.text)), text=texts)
    return Table.join([words[~spaced], parts])
