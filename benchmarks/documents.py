"""Scores signspot, Tesseract and RapidOCR on documents, each peer with the settings that suit each split best.

python benchmarks/documents.py SPLIT... --peer PYTHON_WITH_RAPIDOCR      (also needs Tesseract with `vie` and `eng`)
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import NamedTuple

from contenders import run_engine

from signspot import Word
from signspot_training.evaluation.metrics import Tally
from signspot_training.evaluation.splits import Split

FIGURES = ("exact_f", "cer", "all_right", "word_f", "dish_read", "dish_priced")
SEGMENTATION_MODES = ("3", "4", "6", "11")  # automatic, one column, one block, sparse text


class Trial(NamedTuple):
    flags: tuple[str, ...]
    figures: dict[str, float]


def trial(split: Split, python: str, engine: str, *flags: str) -> Trial:
    images, tally = list(split.labels), Tally()
    for image, texts in zip(images, run_engine(python, engine, images, "--cold", *flags).texts, strict=True):
        split.score(tally, image, [Word(text, 1, ()) for text in texts])
    return Trial(flags, {name: value for name, value in tally.figures().items() if name in FIGURES})


def tesseract_trials(split: Split) -> list[Trial]:
    """Every mode in the language of the labels, then the mode that reads best with both languages."""
    labels = (getattr(label, "text", str(label)) for labels in split.labels.values() for label in labels)
    language = "vie" if any("đ" in label.lower() for label in labels) else "eng"
    trials = [trial(split, sys.executable, "tesseract", "--language", language, "--psm", m) for m in SEGMENTATION_MODES]
    if language == "vie":
        best = max(trials, key=lambda each: each.figures.get("word_f") or each.figures.get("dish_read", 0))
        trials.append(trial(split, sys.executable, "tesseract", "--language", "vie+eng", *best.flags[2:]))
    return trials


def best_figures(trials: list[Trial]) -> list[str]:
    """Each figure at its own best setting."""
    cells = []
    for name in FIGURES:
        scored = [(each.figures[name], " ".join(each.flags)) for each in trials if name in each.figures]
        value, flags = (min if name == "cer" else max)(scored, key=lambda pair: pair[0], default=("", ""))
        cells.append(f"{value} ({flags})" if flags else str(value))
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("splits", type=Path, nargs="+")
    parser.add_argument("--peer", required=True)
    args = parser.parse_args()
    print(f"| Split | Engine | {' | '.join(FIGURES)} |\n{'|---' * (len(FIGURES) + 2)}|")
    for path in args.splits:
        split = Split.open(path)
        engines = {
            "signspot": [trial(split, sys.executable, "balanced")],
            "Tesseract": tesseract_trials(split),
            "RapidOCR": [trial(split, args.peer, "rapidocr", *flags) for flags in ((), ("--upright",))],
        }
        for engine, trials in engines.items():
            print(f"| {'/'.join(path.parts[-2:])} | {engine} | {' | '.join(best_figures(trials))} |", flush=True)


if __name__ == "__main__":
    main()
