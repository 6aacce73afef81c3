"""The steps that one picture goes through, in order."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from signspot.detection.candidates import Candidates
from signspot.detection.look import Looker
from signspot.detection.merging import merge_agreeing, settle_rivals, standing
from signspot.detection.rounds import look_inside_crop, search
from signspot.detection.views import Pyramid
from signspot.geometry.contours import aspects, from_box, half_turn, quarter_turn
from signspot.geometry.polygons import Overlaps
from signspot.layout.lines import chain
from signspot.networks.interface import Networks
from signspot.networks.weights import Weights
from signspot.recognition.alphabet import Alphabet
from signspot.recognition.cascade import ALREADY_CUT, OUTLINED, Cascade, Reading, Unbend
from signspot.recognition.lexicon import shipped_lexicon
from signspot.recognition.poses import best_pose, read_outlines
from signspot.recognition.spelling import Spelled, Speller
from signspot.recognition.stacked import unstacked
from signspot.spotting import judge, orientation
from signspot.spotting.columns import read_columns
from signspot.spotting.presets import PRESETS
from signspot.spotting.words import Words
from signspot_client import Options

WORTH_MERGING = 0.15  # the score below which an outline has no say at all
WORTH_SECOND_OPINION = 0.2  # the chance, by its first reading, below which an outline gets no other
KERNEL_DISCOUNT = 0.7  # an outline that CT-Net's own do not confirm is seldom right
CROP_READS_WELL = 0.15
CROP_ADVANTAGE = 0.3  # a crop's own frame is usually right, and a blurred word can read well by luck in another


@dataclass
class Rivals:
    """Outlines that have been read once. Some still overlap, and some are no words."""

    image: np.ndarray
    contours: np.ndarray
    readings: list[Reading]
    evidence: judge.Evidence
    overlaps: Overlaps


class Job:
    def __init__(
        self, networks: Networks, unbend: Unbend, weights: Weights, options: Options, counts: Counter[str]
    ) -> None:
        self._options, self._judges, self._thresholds = options, weights.judges, weights.thresholds
        self._preset = PRESETS[options.preset]
        stop = replace(weights.thresholds, sure_word=weights.thresholds.sure_word * self._preset.caution)
        self._looker = Looker(networks, stop, options, counts)
        alphabet, sure = Alphabet(weights.alphabet), weights.thresholds.sure_reading * self._preset.caution
        framing = ALREADY_CUT if options.crops else OUTLINED
        self._cascade = Cascade(networks, unbend, alphabet, options.recognizers, sure, counts, framing)

    def find(self, image: np.ndarray) -> tuple[int, Candidates, Rivals]:
        """The quarter turns that make the picture upright, and what was found and read in it once turned."""
        candidates = search(self._looker, Pyramid(image), self._preset)
        rivals = self.glance(image, candidates)
        if turns := orientation.needed_turns(self._cascade, image, rivals.readings, rivals.evidence["score"]):
            image = orientation.turned(image, turns)
            candidates = search(self._looker, Pyramid(image), self._preset)
            rivals = self.glance(image, candidates)
        return turns, candidates, rivals

    def glance(self, image: np.ndarray, candidates: Candidates) -> Rivals:
        """Merges the outlines that agree, reads the promising ones, and gathers the evidence for each."""
        merged, votes = merge_agreeing(candidates[candidates.scores > WORTH_MERGING])
        promise = np.maximum(standing(merged), votes / 2)
        if "ctnet" in self._options.detectors:
            promise[merged.members != "ctnet"] *= KERNEL_DISCOUNT
        worth = promise > self._thresholds.worth_reading
        merged, votes = merged[worth], votes[worth]
        readings = read_outlines(self._cascade, image, merged)
        for contour, reading in zip(merged.contours, readings, strict=True):
            contour[:] = reading.contour
        outlines = judge.Outlines(merged, votes)
        rivals = Rivals(image, merged.contours, readings, outlines.evidence(readings), outlines.overlaps)
        # Only the likely winners get every opinion, and are then judged again.
        if self._cascade.settle([readings[index] for index in self._winners(rivals, WORTH_SECOND_OPINION)[0]]):
            rivals.evidence = outlines.evidence(readings)
        return rivals

    def _winners(self, rivals: Rivals, least: float) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest of each group of rivals, if its chance is over `least`, and those chances."""
        chances = judge.chance(rivals.evidence, self._judges[judge.outline_judge(self._options.detectors)])
        kept = settle_rivals(rivals.contours, chances, rivals.overlaps)
        kept = kept[chances[kept] > least]
        return kept, chances[kept]

    def choose(self, rivals: Rivals) -> Words:
        """Keeps the likeliest of each group of rivals, and settles what it says."""
        kept, chances = self._winners(rivals, self._thresholds.word)
        contours, readings = rivals.contours[kept], [rivals.readings[index] for index in kept]
        if columns := list(read_columns(self._cascade, rivals.image, rivals.readings, rivals.evidence["score"])):
            contours = np.concatenate([contours, [column for column, _ in columns]])
            readings += [reading for _, reading in columns]
            chances = np.append(chances, [1 + reading.likelihood for _, reading in columns])  # they beat any rival
            kept = settle_rivals(contours, chances)
            contours, readings, chances = contours[kept], [readings[index] for index in kept], chances[kept]
        self._cascade.settle(readings)
        order, starts = chain(np.zeros(len(contours), int), contours)
        lines = [line.tolist() for line in np.split(order, starts)[1:]]
        return self._spell(contours, readings, chances, lines, "text", self._thresholds.legible)

    def read_crop(self, image: np.ndarray) -> Words:
        """The picture is one word. If it reads badly as it is, it may be loose, bent or on its side."""
        frame = from_box(0, 0, image.shape[1], image.shape[0])
        (reading,) = self._cascade.glance([Reading(image, frame)])
        self._cascade.settle([reading])
        if reading.likelihood < CROP_READS_WELL:
            poses = list(look_inside_crop(self._looker, Pyramid(image)))
            if aspects(frame) < 1:
                poses += [quarter_turn(frame), half_turn(quarter_turn(frame))]
            others = [Reading(image, pose) for pose in poses] + unstacked(image, frame[None])
            self._cascade.settle(self._cascade.glance(others))
            # An outline around a part of the word reads better than the whole does.
            whole = [other for other in others if other.text == reading.text or other.text not in reading.text]
            reading = best_pose(reading, whole, CROP_ADVANTAGE)
        return self._spell(frame[None], [reading], np.ones(1), [[0]], "crop", 0)

    def _spell(
        self,
        contours: np.ndarray,
        readings: list[Reading],
        chances: np.ndarray,
        lines: list[list[int]],
        judge_name: str,
        legible: float,
    ) -> Words:
        speller, by_index = Speller(shipped_lexicon(), self._options.vocabulary), dict[int, Spelled]()
        for line in lines:
            by_index.update(zip(line, speller.spell([readings[index] for index in line]), strict=True))
        spelled = [by_index[index] for index in range(len(readings))]
        evidence = judge.text_evidence(contours, spelled, chances)
        confidences = judge.chance(evidence, self._judges[judge_name])
        lines = [[index for index in line if spelled[index].text and confidences[index] >= legible] for line in lines]
        return Words(contours, [word.text for word in spelled], confidences, [line for line in lines if line], evidence)
