"""`signspot export`."""

from __future__ import annotations

import argparse
from pathlib import Path

from signspot.weights import Weights
from signspot_client import BadOptionError
from signspot_export.weights_folder import Models, write_weights
from signspot_training.checkpoints import MODELS, load_checkpoint
from signspot_training.shipped import load_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--weights", metavar="DIR", help="the weights folder to start from (default: the shipped one)")
    parser.add_argument("--checkpoints", type=Path, metavar="DIR", help="trained models that replace those in it")
    parser.add_argument("--crops", action="store_true", help="the calibration images are single words")
    kind = parser.add_mutually_exclusive_group(required=True)
    kind.add_argument("--calibration", type=Path, nargs="+", metavar="IMAGE", help="write 8-bit graphs, for CPUs")
    kind.add_argument("--float", action="store_true", help="write float graphs")


def run(args: argparse.Namespace) -> int:
    base = Weights.open(args.weights)
    write_weights(_chosen_models(base, args.checkpoints), base, args.out, args.calibration or [], args.crops)
    return 0


def _chosen_models(base: Weights, checkpoints: Path | None) -> Models:
    if checkpoints is None:
        return {name: (load_model(base, name), config) for name, config in base.models.items()}
    paths = [path for name in MODELS if (path := checkpoints / f"{name}.safetensors").exists()]
    if not paths:
        raise BadOptionError(f"{checkpoints} holds none of {', '.join(f'{name}.safetensors' for name in MODELS)}")
    return {path.stem: load_checkpoint(path) for path in paths}
