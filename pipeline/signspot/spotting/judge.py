"""Small logistic models that weigh the evidence for a word. Their coefficients belong to the weights folder."""

from __future__ import annotations

import numpy as np

from signspot.detection.candidates import Candidates
from signspot.geometry.contours import aspects, heights
from signspot.geometry.polygons import Overlaps, contour_regions
from signspot.recognition.cascade import Reading
from signspot.recognition.lexicon import key_of, shipped_lexicon
from signspot.recognition.spelling import Spelled
from signspot.spotting.context import flanks, wholes_and_fragments

Evidence = dict[str, np.ndarray]


def chance(evidence: Evidence, coefficients: dict[str, float]) -> np.ndarray:
    return 1 / (1 + np.exp(-sum(evidence[name] * value for name, value in coefficients.items())))


def outline_judge(detectors: tuple[str, ...]) -> str:
    """The name of the coefficients that suit these detectors. Any that CT-Net's stages do not re-score are like DB."""
    return "+".join(name for name in ("ctnet", "db") if name in detectors) or "db"


class Outlines:
    """For the question: does this outline mark exactly one word? It is asked again when the readings change."""

    def __init__(self, candidates: Candidates, votes: np.ndarray) -> None:
        self._regions = contour_regions(candidates.contours)
        self.overlaps = Overlaps.among(self._regions)
        self._flanks, self._aspects = flanks(candidates.contours, self._regions), aspects(candidates.contours)
        self._unread = {
            "bias": np.ones(len(candidates)),
            "score": candidates.scores,
            "kernel": candidates.kernel,
            "votes": np.minimum(votes - candidates.scores, 1),
            "cut": candidates.cut.astype(float),
            "small": np.log(candidates.seen_heights.clip(1, 16) / 16),
            "from_kernels": (candidates.members != "ctnet").astype(float),
        }

    def evidence(self, readings: list[Reading]) -> Evidence:
        likelihoods = np.array([reading.likelihood for reading in readings])
        letters = np.array([sum(map(str.isalnum, reading.text)) for reading in readings], int)
        lexicon = shipped_lexicon()
        several, fragment = wholes_and_fragments(self._regions, self.overlaps, readings, lexicon)
        (own, other), best_neighbour = self._flanks, np.zeros(len(readings))
        np.maximum.at(best_neighbour, own, (self._unread["score"] * likelihoods)[other])
        return self._unread | {
            "several": several,
            "fragment": fragment,
            "flanked": best_neighbour * likelihoods,
            "known": np.array([lexicon.zipf(key_of(reading.text)) > 2 for reading in readings]) * (letters > 2) * 1.0,
            "likelihood": likelihoods,
            "log_likelihood_a_letter": np.log(likelihoods + 1e-3) / np.maximum(letters, 1),
            "misfit": np.abs(np.log((self._aspects + 0.3) / (0.6 * letters + 0.3))),
            "letters": np.log(letters.clip(1, 8)),
            "no_letter": (letters == 0).astype(float),
        }


def text_evidence(contours: np.ndarray, spelled: list[Spelled], outline_chances: np.ndarray) -> Evidence:
    """For the question: is this word right?"""
    return {
        "bias": np.ones(len(spelled)),
        "share": _logit(np.array([word.share for word in spelled])),
        "likelihood": _logit(np.array([word.likelihood for word in spelled])),
        "zipf": np.minimum([word.zipf for word in spelled], 5),
        "support": np.minimum([word.support for word in spelled], 3),
        "one_letter": np.array([len(word.text) <= 1 for word in spelled], float),
        "small": np.log(np.clip(heights(contours) / 16, 0.1, 1)),
        "outline": _logit(outline_chances),
    }


def _logit(chances: np.ndarray) -> np.ndarray:
    chances = chances.clip(0.005, 0.995)
    return np.log(chances / (1 - chances))
