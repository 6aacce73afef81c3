"""`signspot evaluate`."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2

from signspot.cli.flags import add_reading_arguments, options_from, reader_from
from signspot.cores import usable_cores
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights
from signspot.reader import Reader
from signspot.spotting.spotter import Spotter
from signspot_client import BadOptionError, Client, Options, Result
from signspot_training.evaluation.ablation import ablation_table
from signspot_training.evaluation.fit_judges import fit_judges
from signspot_training.evaluation.scoring import score_file, score_results
from signspot_training.evaluation.splits import Split


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "splits", type=Path, nargs="+", metavar="SPLIT", help="labelled photos, pages, menus or word crops"
    )
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth image, by name")
    task = parser.add_mutually_exclusive_group()
    task.add_argument("--results", type=Path, metavar="FILE", help="score these saved results instead of reading")
    task.add_argument("--ablation", action="store_true", help="print a table of the members and their fusions")
    task.add_argument("--fit", action="store_true", help="refit the confidence of the --weights folder, in place")
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.every < 1:
        raise BadOptionError("--every must be 1 or more")
    splits = {"/".join(path.resolve().parts[-2:]): Split.open(path, args.every) for path in args.splits}
    if args.fit:
        if not args.weights:
            raise BadOptionError("--fit changes a weights folder: name it with --weights")
        weights = Weights.open(args.weights)
        fit_judges(Spotter(OnnxNetworks(weights, usable_cores()), weights), list(splits.values())).save_manifest()
    elif args.ablation:
        if args.server:
            raise BadOptionError("--ablation times the embedded reader: leave out --server")

        def read(split: Split, options: Options) -> tuple[list[Result], float]:
            reader = Reader(_suited(options, split), weights=args.weights, threads=args.threads)
            results = list(_read(reader, split))
            return results, reader.counts["stopped_early"] / max(reader.counts["contours"], 1)

        for row in ablation_table(splits, Weights.open(args.weights), options_from(args), read):
            print(row, flush=True)
    else:
        for name, split in splits.items():
            if args.results:
                figures = score_file(split, args.results)
            else:
                figures = score_results(split, _read(reader_from(args, _suited(options_from(args), split)), split))
            print(json.dumps({"split": name, **figures}, ensure_ascii=False), flush=True)
    return 0


def _suited(options: Options, split: Split) -> Options:
    return replace(options, crops=split.kind == "crop")


def _read(reader: Reader | Client, split: Split) -> Iterator[Result]:
    """Most sets label the pixels as stored, so pixels are passed and not files, whose EXIF would turn them."""
    pixels = map(split.pixels, split.labels)
    if isinstance(reader, Reader):
        yield from reader.read_all(pixels)
    else:
        with reader:
            yield from reader.read_all(cv2.imencode(".png", image[..., ::-1])[1].tobytes() for image in pixels)
