"""`signspot export`."""

from __future__ import annotations

import argparse
from pathlib import Path

from signspot.networks.weights import Weights
from signspot_client import BadOptionError
from signspot_export.tensorrt.repository import export_tensorrt
from signspot_export.weights_folder import Models, write_weights
from signspot_training.checkpoints import MODELS, load_checkpoint
from signspot_training.shipped import load_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--weights", metavar="DIR", help="the weights folder to start from (default: the shipped one)")
    parser.add_argument("--checkpoints", type=Path, metavar="DIR", help="trained models that replace those in it")
    parser.add_argument("--crops", action="store_true", help="the calibration images are single words")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--calibration", type=Path, nargs="+", metavar="IMAGE", help="write 8-bit graphs, for CPUs")
    kind.add_argument("--float", action="store_true", help="write float graphs")
    gpu = parser.add_argument_group("for GPUs")
    gpu.add_argument(
        "--tensorrt", action="store_true", help="write a Triton model repository: fp16, or int8 with --calibration"
    )
    gpu.add_argument(
        "--on-gpu", nargs="+", choices=("unbend", "decode"), default=(), help="move these steps off the host too"
    )


def run(args: argparse.Namespace) -> int:
    if not (args.calibration or args.float or args.tensorrt):
        raise BadOptionError("choose what to write: --calibration, --float or --tensorrt")
    if (args.float or args.crops) if args.tensorrt else args.on_gpu:
        raise BadOptionError("--on-gpu needs --tensorrt, and --float and --crops do not go with it")
    base = Weights.open(args.weights)
    if args.tensorrt:
        models = _chosen_models(base, None) | (_chosen_models(base, args.checkpoints) if args.checkpoints else {})
        export_tensorrt(models, base, args.out, args.calibration or [], args.on_gpu)
        return 0
    write_weights(_chosen_models(base, args.checkpoints), base, args.out, args.calibration or [], args.crops)
    return 0


def _chosen_models(base: Weights, checkpoints: Path | None) -> Models:
    if checkpoints is None:
        return {name: (load_model(base, name), config) for name, config in base.models.items()}
    paths = [path for name in MODELS if (path := checkpoints / f"{name}.safetensors").exists()]
    if not paths:
        raise BadOptionError(f"{checkpoints} holds none of {', '.join(f'{name}.safetensors' for name in MODELS)}")
    return {path.stem: load_checkpoint(path) for path in paths}
