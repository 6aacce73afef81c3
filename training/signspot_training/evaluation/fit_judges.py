"""Fits the coefficients of `signspot.spotting.judge` on labelled photos."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from signspot.geometry.polygons import contour_regions
from signspot.networks.weights import Weights
from signspot.spotting import assemble
from signspot.spotting.job import Rivals
from signspot.spotting.judge import Evidence, outline_judge
from signspot.spotting.spotter import Spotter
from signspot_client import Options
from signspot_training.datasets import Label
from signspot_training.evaluation.metrics import Tally, lies_on_ignored, matches
from signspot_training.evaluation.splits import Split

Case = tuple[Evidence, np.ndarray]  # with each word's outcome: 1, 0, or NaN where nobody can tell

RIDGE = 0.5
LEAST_CASES = 200


def fit_judges(spotter: Spotter, splits: list[Split]) -> Weights:
    """Outlines need splits with polygons, and `--crops` needs word crops. A judge with too few cases stays as it is."""
    weights = fit_outline_judges(spotter, [s for s in splits if s.kind == "scene"])
    # The text judges see every word that the new outline judge keeps.
    keeps_all = replace(weights, thresholds=replace(weights.thresholds, legible=0))
    spotter = Spotter(spotter.networks, keeps_all, spotter.unbend)
    weights = _refit(weights, "text", _text_cases(spotter, [s for s in splits if s.kind != "crop"]))
    return _refit(weights, "crop", _text_cases(spotter, [s for s in splits if s.kind == "crop"]))


def fit_outline_judges(spotter: Spotter, splits: list[Split]) -> Weights:
    weights = spotter.weights
    for detectors in (("ctnet", "db"), ("ctnet",), ("db",)):
        cases = _outline_cases(spotter, Options(detectors=detectors), splits)
        weights = _refit(weights, outline_judge(detectors), cases)
    return weights


def _outline_cases(spotter: Spotter, options: Options, splits: list[Split]) -> list[Case]:
    job, cases = spotter.job(options, Counter()), []
    for split in splits:
        for path, labels in split.labels.items():
            turns, _, rivals = job.find(split.pixels(path))
            if not turns:
                cases.append((rivals.evidence, _located(rivals, labels)))
    return cases


def _located(rivals: Rivals, labels: list[Label]) -> np.ndarray:
    regions = contour_regions(rivals.contours)
    hits = matches([label for label in labels if not label.ignored], regions).any(0)
    return np.where(lies_on_ignored(regions, labels), np.nan, hits)


def _text_cases(spotter: Spotter, splits: list[Split]) -> list[Case]:
    cases = []
    for split in splits:
        job = spotter.job(Options(crops=split.kind == "crop"), Counter())
        for path in split.labels:
            image = split.pixels(path)
            if split.kind == "crop":
                found = job.read_crop(image)
            else:
                turns, _, rivals = job.find(image)
                if turns:
                    continue
                found = job.choose(rivals)
            words = assemble.to_words(found.contours, found.texts, found.confidences, (image.shape[1], image.shape[0]))
            cases.append((found.evidence, np.array(split.score(Tally(), path, words), float)))
    return cases


def _refit(weights: Weights, judge: str, cases: list[Case]) -> Weights:
    outcomes = np.concatenate([np.zeros(0), *(outcome for _, outcome in cases)])
    if (known := ~np.isnan(outcomes)).sum() < LEAST_CASES:
        return weights
    names = list(cases[0][0])
    table = np.stack([np.concatenate([evidence[name] for evidence, _ in cases]) for name in names], 1)
    fitted = logistic_regression(table[known], outcomes[known]).round(3).tolist()
    return replace(weights, judges=weights.judges | {judge: dict(zip(names, fitted, strict=True))})


def logistic_regression(table: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Newton's method, with a ridge that settles columns which are constant or alike."""
    coefficients = np.zeros(table.shape[1])
    for _ in range(25):
        chances = 1 / (1 + np.exp(-table @ coefficients))
        curvature = (table.T * (chances * (1 - chances))) @ table + RIDGE * np.eye(len(coefficients))
        coefficients += np.linalg.solve(curvature, table.T @ (outcomes - chances) - RIDGE * coefficients)
    return coefficients
