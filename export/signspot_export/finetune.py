"""`signspot finetune`: from the shipped weights and a labelled set to a folder for `--weights`."""

from __future__ import annotations

import argparse
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from signspot.cores import usable_cores
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights
from signspot.reader import Reader
from signspot.spotting.spotter import Spotter
from signspot_client import Options
from signspot_export.weights_folder import Models, write_weights
from signspot_training.commands.complaints import as_message
from signspot_training.config import DetectorRecipe, RecognizerRecipe
from signspot_training.datasets import holds_words, read_scenes, read_words
from signspot_training.datasets.writing import require_empty
from signspot_training.evaluation.fit_judges import fit_outline_judges
from signspot_training.evaluation.scoring import score_results
from signspot_training.evaluation.splits import Split
from signspot_training.finetuning import HOLD_OUT, FineTuning, labels_lines, suitable_side
from signspot_training.running import run_recipe
from signspot_training.starting import load_networks

JUDGING_PHOTOS = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="labelled photos, or word crops")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new weights folder")
    parser.add_argument("--validation", type=Path, metavar="DATA", help=f"default: every {HOLD_OUT}th image, held out")
    parser.add_argument(
        "--weights", type=Path, metavar="DIR", help="the weights to start from (default: the shipped ones)"
    )
    parser.add_argument("--only", choices=("detector", "recognizers"), help="default: all that the labels can teach")
    parser.add_argument(
        "--lines", action=argparse.BooleanOptionalAction, help="the labels mark lines (default: judge by the labels)"
    )
    parser.add_argument("--steps", type=int, default=600, help="for each of the two (default: %(default)s)")
    parser.add_argument("--fonts", type=Path, nargs="+", default=[], help="more fonts for the rendered words")
    parser.add_argument("--float", action="store_true", help="write float graphs, not 8-bit ones")


def run(args: argparse.Namespace) -> int:
    with as_message():
        require_empty(args.out)
        if args.steps < 1:
            raise ValueError("--steps must be 1 or more")
        if crops := holds_words(args.data):
            images, texts = zip(*((word.image, word.text) for word in read_words(args.data)), strict=True)
        else:
            scenes = read_scenes(args.data)
            images, texts = tuple(s.image for s in scenes), tuple(word.text for s in scenes for word in s.words)
        base = Weights.open(args.weights)
        start, tuning = load_networks(base.folder), FineTuning(args.data, args.validation, args.steps, args.fonts)
        recipes: list[DetectorRecipe | RecognizerRecipe] = []
        if not crops and args.only != "recognizers":
            recipes.append(tuning.detector(start, suitable_side(scenes)))
        if any(texts) and args.only != "detector":
            recipes.append(tuning.recognizers(start))
        if not recipes:
            raise ValueError(f"{args.data} cannot teach that: the detector needs photos, and the recognizers texts")
        trained: Models = {}
        unfinished = Path(f"{args.out.resolve()}.unfinished")  # where a run that was stopped resumes from
        for recipe in recipes:
            folder = unfinished / recipe.task
            curves = run_recipe(recipe, start, folder)
            _compare(curves[0], curves[-1])
            trained |= {name: (network, network.options) for name, network in load_networks(folder).items()}
        tuned = write_weights(trained, base, args.out, [] if args.float else list(images), crops)
        if "detector" in trained:
            lines = labels_lines(scenes) if args.lines is None else args.lines
            if lines or base.whole_lines:
                _suit_judges(tuned, Split.open(args.data, len(scenes) // JUDGING_PHOTOS + 1), lines)
        held_out = Split.open(args.validation) if args.validation else Split.open(args.data, HOLD_OUT)
        _compare(*(_reader_figures(weights, held_out) for weights in (base, tuned)))
        shutil.rmtree(unfinished)
    print(f"Read with: signspot read --weights {args.out} PHOTO", file=sys.stderr)
    return 0


def _suit_judges(tuned: Weights, photos: Split, lines: bool) -> None:
    """The judges expect one word, and no line is dropped because a part of it is illegible."""
    print(f"The labels mark {'lines' if lines else 'words'}, so these weights give the same.", file=sys.stderr)
    legible = 0 if lines else Weights.open().thresholds.legible
    tuned = replace(tuned, whole_lines=lines, thresholds=replace(tuned.thresholds, legible=legible))
    fit_outline_judges(Spotter(OnnxNetworks(tuned, usable_cores()), tuned), [photos]).save_manifest()


def _reader_figures(weights: Weights, split: Split) -> dict[str, float]:
    reader = Reader(Options(crops=split.kind == "crop", recognizers=weights.recognizers[:2]), weights=weights.folder)
    figures = score_results(split, reader.read_all(map(split.pixels, split.labels)))
    return {f"{name}/own/reader": figures[name] for name in ("det_f", "e2e_f", "word_acc") if name in figures}


def _compare(before: dict[str, float], after: dict[str, float]) -> None:
    for name in (name for name in before if "/" in name):
        verdict = "  (worse: prefer the starting weights, or label more)" if after[name] < before[name] else ""
        print(f"{name}: {before[name]} -> {after[name]}{verdict}", file=sys.stderr)
