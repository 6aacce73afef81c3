"""From pixels to a page of words. The embedded reader and the server both come through here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from signspot.detection.candidates import Candidates
from signspot.fusion.rules import survivors
from signspot.geometry.unbend import unbend as unbend_on_cpu
from signspot.layout.composing import compose_page
from signspot.networks.interface import Networks
from signspot.networks.weights import Weights
from signspot.recognition.cascade import Unbend
from signspot.spotting import assemble
from signspot.spotting.job import Job
from signspot.spotting.orientation import turned_back
from signspot.spotting.presets import PRESETS
from signspot.spotting.words import Words
from signspot_client import BadOptionError, Options, Page
from signspot_client.options import FUSION_RULES


class Spotter:
    """Safe to call from many threads if `networks` is."""

    def __init__(self, networks: Networks, weights: Weights, unbend: Unbend = unbend_on_cpu) -> None:
        self.networks, self.weights, self.unbend = networks, weights, unbend

    def check(self, options: Options) -> None:
        """Raises `BadOptionError` for a name that these weights do not know."""
        _check("detector", options.detectors, self.weights.detectors)
        _check("recognizer", options.recognizers, self.weights.recognizers)
        _check("fusion rule", (options.fusion,), FUSION_RULES)
        _check("preset", (options.preset,), PRESETS)

    def job(self, options: Options, counts: Counter[str]) -> Job:
        return Job(self.networks, self.unbend, self.weights, options, counts)

    def spot(
        self, image: np.ndarray, options: Options, source: str = "", page: int = 1, counts: Counter[str] | None = None
    ) -> Page:
        """Reads RGB uint8 (height, width, 3). Adds to `counts`: contours, stopped_early, crops, second_opinions."""
        counts = Counter() if counts is None else counts
        job, size, turns = self.job(options, counts), (image.shape[1], image.shape[0]), 0
        if options.crops:
            members = [job.read_crop(image)]
        else:
            turns, candidates, rivals = job.find(image)
            if options.fusion == "paper":
                members = self._each_pair(rivals.image, candidates, options, counts)
            else:
                members = [job.choose(rivals)]
            if not self.weights.whole_lines:
                members = [member.split_at_spaces() for member in members]
        contours = np.concatenate([member.contours for member in members])
        shown = turned_back(contours, turns, size)
        texts = [text for member in members for text in member.texts]
        words = assemble.to_words(shown, texts, np.concatenate([member.confidences for member in members]), size)
        starts = np.cumsum([0] + [len(member.texts) for member in members])
        kept = [[at + index for line in m.lines for index in line] for at, m in zip(starts, members, strict=False)]
        if len(members) > 1:
            fused = survivors([[words[index] for index in indices] for indices in kept], options.fusion)
            origins = np.concatenate(kept).astype(int)[list(fused)]
            words, shown = list(fused.values()), shown[origins]
        else:
            words, shown = [words[index] for index in kept[0]], shown[kept[0]]
        return replace(compose_page(size, shown, words, turns), source=source, page=page)

    def _each_pair(self, image: np.ndarray, found: Candidates, options: Options, counts: Counter[str]) -> list[Words]:
        """The paper's members: the nth detector with the nth recognizer, or with all of them if the counts differ."""
        paired, members = len(options.detectors) == len(options.recognizers), []
        for index, detector in enumerate(options.detectors):
            recognizers = options.recognizers[index : index + 1] if paired else options.recognizers
            job = self.job(replace(options, detectors=(detector,), recognizers=recognizers), counts)
            members.append(job.choose(job.glance(image, found[found.members == detector])))
        return members


def _check(kind: str, chosen: tuple[str, ...], known: Iterable[str]) -> None:
    if not chosen or len(set(chosen)) < len(chosen) or not set(chosen) <= set(known):
        raise BadOptionError(f"cannot use {kind} {','.join(chosen)!r}: choose from {', '.join(known)}, each once")
