"""From pictures and options to pages. The embedded reader and the server both come through here."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from signspot.detection.presets import PRESETS
from signspot.fusion.merged_page import fused_page
from signspot.geometry.pictures import Pictures
from signspot.networks.interface import Networks
from signspot.networks.weights import Weights
from signspot.spotting.crop_steps import CropSteps
from signspot.spotting.judges import Judges
from signspot.spotting.orientation import needed_turns
from signspot.spotting.steps import Steps, spot
from signspot_client import BadOptionError, Options, Page
from signspot_client.options import FUSION_RULES


class Spotter:
    """Safe to call from many threads if `networks` is."""

    def __init__(self, networks: Networks, weights: Weights, judges: Judges | None = None) -> None:
        self.networks, self.weights, self._judges = networks, weights, judges or Judges(weights.judges)

    def check(self, options: Options) -> None:
        """Raises `BadOptionError` for what these weights cannot do."""
        _check("detector", options.detectors, self.weights.detectors)
        _check("recognizer", self._suited(options).recognizers, self.weights.recognizers)
        _check("fusion rule", (options.fusion,), FUSION_RULES)
        _check("preset", (options.preset,), PRESETS)
        if (box := options.region) and not (
            len(box) == 4 and 0 <= box[0] < box[2] < 2**31 and 0 <= box[1] < box[3] < 2**31
        ):
            raise BadOptionError(f"a region is X0,Y0,X1,Y1 in pixels, from its top left to its bottom right, not {box}")
        if unknown := set(unicodedata.normalize("NFC", options.letters)) - set(self.weights.alphabet):
            raise BadOptionError(f"these weights cannot write the letters {''.join(sorted(unknown))!r}")

    def spot(self, pictures: Pictures, options: Options, counts: Counter[str] | None = None) -> list[Page]:
        """Page 1 of no source, for each picture. Adds to `counts`: contours, stopped_early, crops, second_opinions."""
        counts, options = Counter() if counts is None else counts, self._suited(options)
        if options.fusion == "paper" and len(options.detectors) > 1 and not options.crops:
            members = [self.spot(pictures, pair, counts) for pair in self._pairs(options)]
            return [_fused(pages) for pages in zip(*members, strict=True)]
        kind = CropSteps if options.crops else Steps
        return spot(kind(self.networks, self.weights, self._judges, options, counts), pictures)

    def _suited(self, options: Options) -> Options:
        """The default recognizers are those of them that the weights have."""
        if options.recognizers != Options().recognizers:
            return options
        return replace(
            options, recognizers=tuple(name for name in options.recognizers if name in self.weights.recognizers)
        )

    def _pairs(self, options: Options) -> Iterable[Options]:
        """The paper's spotters: the nth detector with the nth word reader, or with all of them if the counts differ."""
        members = self.weights.members
        readers = [name for name in options.recognizers if not members[name].settings.get("reads_lines")]
        for index, detector in enumerate(options.detectors):
            recognizers = (readers[index],) if len(readers) == len(options.detectors) else options.recognizers
            yield replace(options, detectors=(detector,), recognizers=recognizers)


def _fused(pages: tuple[Page, ...]) -> Page:
    words = [word for page in pages for word in page.words]
    first_edges = np.array([np.subtract(word.polygon[1], word.polygon[0]) for word in words]).reshape(-1, 2)
    (turns,) = needed_turns(np.zeros(len(words), int), first_edges, np.array([word.confidence for word in words]), 1)
    return fused_page([list(page.words) for page in pages], "paper", (pages[0].width, pages[0].height), turns)


def _check(kind: str, chosen: tuple[str, ...], known: Iterable[str]) -> None:
    if not chosen or len(set(chosen)) < len(chosen) or not set(chosen) <= set(known):
        raise BadOptionError(f"cannot use {kind} {','.join(chosen)!r}: choose from {', '.join(known)}, each once")
