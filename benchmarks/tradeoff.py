"""Plots accuracy against time for each preset and each peer, and prints the figures.

python benchmarks/tradeoff.py SPLIT --peer PYTHON_WITH_RAPIDOCR --plot FILE      (also needs Tesseract with `vie`)
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from contenders import run_at_its_best, run_engine
from matplotlib.figure import Figure

from signspot import Word
from signspot.detection.presets import PRESETS
from signspot_training.evaluation.metrics import Tally
from signspot_training.evaluation.splits import Split

ROUNDS = 2


def measure(split: Split, pythons: dict[str, str]) -> dict[str, tuple[float, float]]:
    """Each engine's ms a photo (its best round) and word_f. The engines take turns, so that noise hits all alike."""
    images = list(split.labels)
    run = {engine: run_at_its_best if engine == "rapidocr" else run_engine for engine in pythons}
    rounds = [
        {engine: run[engine](python, engine, images) for engine, python in pythons.items()} for _ in range(ROUNDS)
    ]
    points = {}
    for engine in pythons:
        tally = Tally()
        for image, texts in zip(images, rounds[0][engine].texts, strict=True):
            split.score(tally, image, [Word(text, 1, ()) for text in texts])
        points[engine] = min(runs[engine].seconds for runs in rounds) / len(images) * 1000, tally.figures()["word_f"]
    return points


def plot(points: dict[str, tuple[float, float]], path: Path) -> None:
    figure = Figure((6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(*zip(*(points[preset] for preset in PRESETS), strict=True), color="#b3202c")
    for engine, point in points.items():
        axes.scatter(*point, color="#b3202c" if engine in PRESETS else "#555555")
        axes.annotate(engine, point, (3, -13), textcoords="offset points")
    axes.set(xlabel="ms a photo", ylabel="word F-measure", ylim=(0, 100), title="Vietnamese street photos")
    axes.set_xlim(0, 1.15 * max(ms for ms, _ in points.values()))
    axes.grid(alpha=0.3)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", type=Path, help="photos with transcripts")
    parser.add_argument("--peer", required=True)
    parser.add_argument("--plot", type=Path, required=True)
    args = parser.parse_args()
    pythons = dict.fromkeys([*PRESETS, "tesseract"], sys.executable) | {"rapidocr": args.peer}
    points = measure(Split.open(args.split), pythons)
    print("| Engine | word_f | ms a photo | Speed against RapidOCR |\n|---|---|---|---|")
    for engine, (ms, word_f) in points.items():
        print(f"| {engine} | {word_f} | {ms:.0f} | {points['rapidocr'][0] / ms:.1f}x |")
    plot(points, args.plot)


if __name__ == "__main__":
    main()
