"""What each member and each part of the ensemble adds, in accuracy and in time."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from signspot.networks.weights import Weights
from signspot_client import Options, Result
from signspot_training.evaluation.scoring import score_results
from signspot_training.evaluation.splits import Split

HEADLINES = {
    "crop": ("word_acc",),
    "transcript": ("word_f",),
    "scene": ("det_f", "e2e_f"),
    "page": ("exact_f", "cer"),
    "menu": ("dish_priced",),
}

Read = Callable[[Split, Options], tuple[list[Result], float]]  # also gives the share of contours that stopped early


def variants(weights: Weights, default: Options) -> Iterator[tuple[str, Options]]:
    for detector, recognizer in itertools.product(weights.detectors, weights.recognizers):
        yield f"{detector} + {recognizer}", replace(default, detectors=(detector,), recognizers=(recognizer,))
    for detectors, recognizers in ((("ctnet", "db"), ("abinet", "svtr")), (("db", "sast"), ("spin", "abinet"))):
        if set(detectors) <= set(weights.detectors) and set(recognizers) <= set(weights.recognizers):
            pairs = ", ".join(f"{d} + {r}" for d, r in zip(detectors, recognizers, strict=True))
            yield (
                f"paper's rule: {pairs}",
                replace(default, detectors=detectors, recognizers=recognizers, fusion="paper"),
            )
    yield "every member", replace(default, detectors=weights.detectors, recognizers=weights.recognizers)
    yield "default, no early stop", replace(default, early_stop=False)
    yield "default", default


def ablation_table(splits: dict[str, Split], weights: Weights, default: Options, read: Read) -> Iterator[str]:
    """Rows of a Markdown table. Time and early stops are those of the first split."""
    columns = [f"{name} {figure}" for name, split in splits.items() for figure in HEADLINES[split.kind]]
    yield _row(["Members", *columns, "ms an image", "Stop early"])
    yield _row(["---"] * (len(columns) + 3))
    for title, options in variants(weights, default):
        accuracy, costs = [], []
        for split in splits.values():
            start = time.perf_counter()
            results, early = read(split, options)
            costs.append([f"{(time.perf_counter() - start) / len(results) * 1000:.0f}", f"{early:.0%}"])
            figures = score_results(split, results)
            accuracy += [str(figures.get(figure, "")) for figure in HEADLINES[split.kind]]
        yield _row([title, *accuracy, *costs[0]])


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
