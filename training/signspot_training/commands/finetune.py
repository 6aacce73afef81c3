"""`signspot finetune`: from the shipped weights and a labelled set to a folder for `--weights`."""

from __future__ import annotations

import argparse
import shutil
import sys
from pathlib import Path

from signspot.weights import Weights
from signspot_export.weights_folder import Models, write_weights
from signspot_training.commands.errors import as_message
from signspot_training.config import DetectorRecipe, RecognizerRecipe
from signspot_training.datasets import holds_words, read_scenes, read_words
from signspot_training.datasets.writing import require_empty
from signspot_training.finetuning import HOLD_OUT, FineTuning, suitable_side
from signspot_training.running import run_recipe
from signspot_training.starting import load_networks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="labelled photos, or word crops")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new weights folder")
    parser.add_argument("--validation", type=Path, metavar="DATA", help=f"default: every {HOLD_OUT}th image, held out")
    parser.add_argument(
        "--weights", type=Path, metavar="DIR", help="the weights to start from (default: the shipped ones)"
    )
    parser.add_argument("--only", choices=("detector", "recognizers"), help="default: all that the labels can teach")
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
        write_weights(trained, base, args.out, [] if args.float else list(images), crops)
        shutil.rmtree(unfinished)
    print(f"Read with: signspot read --weights {args.out} PHOTO", file=sys.stderr)
    return 0


def _compare(before: dict[str, float], after: dict[str, float]) -> None:
    for name in (name for name in before if "/" in name):
        verdict = "  (worse: prefer the starting weights, or label more)" if after[name] < before[name] else ""
        print(f"{name}: {before[name]} -> {after[name]}{verdict}", file=sys.stderr)
