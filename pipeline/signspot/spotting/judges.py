"""Small logistic models that weigh the evidence for a word. Their coefficients belong to the weights folder."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from signspot.detection.merging import clarity
from signspot.geometry.contours import heights
from signspot.geometry.overlaps import Overlaps
from signspot.geometry.table import Table
from signspot.recognition.lexicon import Traits, lengths_of, shipped_lexicon
from signspot.recognition.opinions import given
from signspot.recognition.poses import headings
from signspot.recognition.spelling import Spelled
from signspot.recognition.stacked import text_aspects
from signspot.spotting.context import wholes_and_fragments

Evidence = dict[str, np.ndarray]

ON_LINES = " on lines"  # ends the name of a judge of words that a line reader has seen


@dataclass
class Judges:
    coefficients: dict[str, dict[str, float]]

    def chance(self, judge: str, words: Table, evidence: Evidence) -> np.ndarray:
        """`words` are for a subclass that collects cases to fit the coefficients on."""
        weighed = (evidence[name] * value for name, value in self.coefficients[judge].items())
        return 1 / (1 + np.exp(-sum(weighed, np.zeros(len(words)))))


def _reading_evidence(words: Table, traits: Traits) -> Evidence:
    return {
        "bias": np.ones(len(words)),
        "score": words.score,
        "flanked": words.support * words.likelihood,
        "known": (traits.zipf > 2) * (traits.letters > 2),
        "likelihood": words.likelihood,
        "log_likelihood_a_letter": np.log(words.likelihood + 1e-3) / np.maximum(traits.letters, 1),
        "misfit": np.abs(np.log((text_aspects(words) + 0.3) / (0.6 * traits.letters + 0.3))),
        "letters": np.log(traits.letters.clip(1, 8)),
        "no_letter": traits.letters == 0,
    }


def pose_evidence(poses: Table, usual: np.ndarray, framed: bool) -> Evidence:
    """For the question: is this the way that the text runs, and is it read right? `framed` if it is a word crop."""
    traits = shipped_lexicon().traits(poses.options[:, 0])
    # For three letters, so that a pose cannot win by reading fewer of them.
    merit = poses.likelihood ** np.minimum(3 / traits.letters.clip(1), 1) * np.minimum(traits.letters / 3, 1) ** 0.5
    return _reading_evidence(poses, traits) | {
        "merit": merit,
        "telling": np.minimum(traits.telling, 4) * merit,
        "plausible": traits.plausible,
        "number": traits.is_number * (traits.telling > 1),
        "usual": usual,
        "framed": np.full(len(poses), framed),
        "as_framed": usual & framed,
        "rightward": headings(poses)[:, 0],
        "with_the_rest": _picture_means(poses, merit * traits.plausible, poses.score * usual) * (2 * usual - 1),
        "upside_down": poses.upside_down,
        "support": poses.support,
    }


def outline_evidence(words: Table, overlaps: Overlaps, staged: np.ndarray) -> Evidence:
    """For the question: does this outline mark exactly one word? `staged` says which detectors have the stages."""
    lexicon = shipped_lexicon()
    several, fragment = wholes_and_fragments(words, overlaps, lexicon)
    traits = lexicon.traits(words.options[:, 0])
    on_line = words.on_line[:, 0] * words.parted * (words.likelihood > 0)
    in_print = _picture_means(words, on_line, words.score * (traits.letters > 1)) ** 2
    in_print *= ~given(words.stack)  # stacked letters are a sign's, and no line reader can read them
    evidence = _reading_evidence(words, traits) | {
        "on_line": on_line,
        "sure_on_line": on_line**8,
        "best_on_line": words.on_line.max(1) * words.parted,
        "lone_on_line": on_line * (traits.letters <= 1),
        "symbol_on_line": on_line * (traits.letters == 0),
        "unoutlined": 1 - words.outlined,
        "unoutlined_on_line": on_line**2 * (1 - words.score),
        "unoutlined_flanked": words.support * words.likelihood * (1 - words.score),
        "off_line": (words.parted == 0) * in_print**0.5,
        "explained": words.explained,
        "kernel": words.kernel,
        "votes": np.minimum(words.votes - words.score, 1),
        "cut": words.cut,
        "small": np.log(clarity(words)),
        "from_kernels": ~staged[words.detector],
        "several": several,
        "fragment": fragment,
        "fragment_on_line": fragment * words.on_line.max(1) * words.parted,
    }
    # The same evidence means more or less in print, where nearly all that is outlined is text, than in a street.
    return evidence | {f"{name} in print": column * in_print for name, column in evidence.items()}


def text_evidence(words: Table, spelled: Spelled) -> Evidence:
    """For the question: is this word right?"""
    on_line = (words.on_line * (words.options == spelled.text[:, None])).sum(1)
    return {
        "bias": np.ones(len(words)),
        "share": _logit(spelled.share),
        "likelihood": _logit(spelled.likelihood),
        "zipf": np.minimum(spelled.zipf, 5),
        "support": np.minimum(spelled.support, 3),
        "one_letter": lengths_of(spelled.text) <= 1,
        "small": np.log(np.clip(heights(words.contour) / 16, 0.1, 1)),
        "outline": _logit(words.chance),
        "on_line": on_line,
        "in_print": _picture_means(words, on_line, words.chance) ** 2,
        "number": [any(map(str.isdigit, text)) for text in spelled.text] * on_line,
        "flanked": words.support,
    }


def _picture_means(words: Table, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each word, the weighted mean over its picture. That of a picture with few words leans towards 0."""
    return (np.bincount(words.picture, values * weights) / (np.bincount(words.picture, weights) + 1))[words.picture]


def _logit(chances: np.ndarray) -> np.ndarray:
    chances = chances.clip(0.005, 0.995)
    return np.log(chances / (1 - chances))
