"""Fits the judges' coefficients on labelled pictures. Each judge sees what the refitted ones before it let through."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from signspot.geometry.pictures import HostPictures
from signspot.geometry.polygons import region
from signspot.geometry.table import Table
from signspot.networks.weights import Weights
from signspot.recognition.lexicon import lengths_of
from signspot.spotting import assemble
from signspot.spotting.judges import ON_LINES, Evidence, Judges
from signspot.spotting.spotter import Spotter
from signspot_client import Options
from signspot_training.evaluation.metrics import Tally, fold, lies_on_ignored, matches
from signspot_training.evaluation.splits import Split

Case = tuple[Evidence, np.ndarray]  # with each word's outcome, from 0 to 1, or NaN where nobody can tell
Outcomes = Callable[[Split, Path, Table], np.ndarray]

RIDGE = 0.5
MISREAD = 0.6  # how like a printed word a misreading of it is, at the least
LEAST_CASES = 200
# Given to one photo after another, since nearly all labelled ones are upright.
TURNS = (0, 0, 1, 0, 0, 2, 0, 0, 3)


@dataclass
class _Recorder(Judges):
    asked: list[tuple[str, Table, Evidence]] = field(default_factory=list)

    def chance(self, judge: str, words: Table, evidence: Evidence) -> np.ndarray:
        self.asked.append((judge, words, evidence))
        return super().chance(judge, words, evidence)


def fit_judges(spotter: Spotter, splits: list[Split]) -> Weights:
    """`--crops` needs word crops, and the rest photos or pages. With too few cases, a judge stays."""
    crops, photos = [s for s in splits if s.kind == "crop"], [s for s in splits if s.kind not in ("crop", "menu")]
    spotter = _refit(spotter, "pose", _cases(spotter, "pose", photos + crops, _says_a_label, turned=True))
    spotter = Spotter(spotter.networks, fit_outline_judges(spotter, photos))
    for ending, recognizers in _readers(spotter.weights).items():
        cases = _cases(spotter, "text" + ending, photos, _is_right, Options(recognizers=recognizers))
        spotter = _refit(spotter, "text" + ending, cases)
    return _refit(spotter, "crop", _cases(spotter, "crop", crops, _is_right)).weights


def fit_outline_judges(spotter: Spotter, splits: list[Split]) -> Weights:
    """Each is named after the detectors that it suits, and whether a line reader joins them."""
    weights = spotter.weights
    for name in weights.judges:
        if set(detectors := tuple(name.split("+"))) <= set(weights.detectors):
            for ending, recognizers in _readers(weights).items():
                options = Options(detectors=detectors, recognizers=recognizers)
                spotter = _refit(spotter, name + ending, _cases(spotter, name + ending, splits, _is_a_word, options))
    return spotter.weights


def _readers(weights: Weights) -> dict[str, tuple[str, ...]]:
    """The default recognizers without a line reader and with it, by how their judges' names end."""
    readers = tuple(name for name in Options().recognizers if name in weights.recognizers)
    of_words = tuple(name for name in readers if not weights.members[name].settings.get("reads_lines"))
    return {"": of_words} | ({ON_LINES: readers} if readers != of_words and not weights.whole_lines else {})


def _cases(
    spotter: Spotter,
    judge: str,
    splits: list[Split],
    outcomes: Outcomes,
    options: Options | None = None,
    turned: bool = False,
) -> Iterator[Case]:
    for split in splits:
        chosen = replace(options or Options(), crops=split.kind == "crop")
        for number, path in enumerate(split.labels):
            recorder, turns = (
                _Recorder(spotter.weights.judges),
                TURNS[number % len(TURNS)] * (turned and not chosen.crops),
            )
            pictures = HostPictures([split.pixels(path)]).turned(np.array([turns]))
            Spotter(spotter.networks, spotter.weights, recorder).spot(pictures, chosen)
            was_upright = sum(name == "pose" for name, _, _ in recorder.asked) == 1
            asked = [(words, evidence) for name, words, evidence in recorder.asked if name == judge]
            # Once a picture is turned, its outlines are not where its labels are.
            for words, evidence in asked if turned else asked[-1:] * was_upright:
                yield evidence, outcomes(split, path, words)


def _says_a_label(split: Split, path: Path, poses: Table) -> np.ndarray:
    labels = split.labels[path]
    texts = [labels] if split.kind == "crop" else [getattr(label, "text", label) for label in labels]
    wanted = {fold(part) for text in texts for part in (text, *text.split())} - {""}
    return np.array([fold(text) in wanted if wanted else np.nan for text in poses.options[:, 0]], float)


def _is_a_word(split: Split, path: Path, rivals: Table) -> np.ndarray:
    """By its outline where labels have one, and else by its text."""
    labels = split.labels[path]
    if split.kind == "scene":
        regions = np.array([region(contour) for contour in rivals.contour], object)
        hits = matches([label for label in labels if not label.ignored], regions).any(0)
        return np.where(lies_on_ignored(regions, labels), np.nan, hits)
    texts = [text.upper() if split.capitals else text for text in rivals.options[:, 0]]
    if split.kind == "transcript":  # it knows no letter case or punctuation
        labels, texts = list(map(fold, labels)), [" ".join(map(fold, text.split())) for text in texts]
    printed = list({word for line in labels for word in line.split()})
    right = [bool(text.strip()) and all(part in printed for part in text.split()) for text in texts]
    # A word with some letters misread is still worth keeping, though it proves nothing.
    alike = cdist(texts, printed, scorer=Levenshtein.normalized_similarity) * (
        lengths_of(texts)[:, None] >= lengths_of(printed)
    )
    # Words that are run together are better than none, and worse than the words.
    runs = {"".join(line.split()[at : at + n]) for line in labels for at in range(line.count(" ")) for n in (2, 3, 4)}
    run_together = [text.replace(" ", "") in runs for text in texts]
    unknown = (alike > MISREAD).any(1) | _unlisted(split, texts)
    return np.where(right, 1, np.where(run_together, 0.5, np.where(unknown, np.nan, 0)))


def _unlisted(split: Split, texts: Iterable[str]) -> np.ndarray:
    """Transcripts leave out symbols and telephone numbers."""
    unlisted = [not fold(text) or (len(text) > 2 and fold(text).isdigit()) for text in texts]
    return np.array(unlisted, bool) & (split.kind == "transcript")


def _is_right(split: Split, path: Path, words: Table) -> np.ndarray:
    given = assemble.to_words(words.contour, words.text.tolist(), words.chance, (2**24, 2**24))
    right = np.array(split.score(Tally(), path, given), float)
    return np.where(_unlisted(split, words.text) & (right != 1), np.nan, right)


def _refit(spotter: Spotter, judge: str, found: Iterable[Case]) -> Spotter:
    cases, weights = list(found), spotter.weights
    outcomes = np.concatenate([np.zeros(0), *(outcome for _, outcome in cases)])
    if (known := ~np.isnan(outcomes)).sum() < LEAST_CASES:
        return spotter
    names = list(cases[0][0])
    table = np.stack([np.concatenate([evidence[name] for evidence, _ in cases]) for name in names], 1)
    fitted = dict(zip(names, logistic_regression(table[known], outcomes[known]).round(3).tolist(), strict=True))
    return Spotter(spotter.networks, replace(weights, judges=weights.judges | {judge: fitted}))


def logistic_regression(table: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Newton's method, with a ridge that settles columns which are constant or alike."""
    coefficients = np.zeros(table.shape[1])
    for _ in range(25):
        chances = 1 / (1 + np.exp(-table @ coefficients))
        curvature = (table.T * (chances * (1 - chances))) @ table + RIDGE * np.eye(len(coefficients))
        coefficients += np.linalg.solve(curvature, table.T @ (outcomes - chances) - RIDGE * coefficients)
    return coefficients
