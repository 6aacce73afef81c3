"""`signspot export`."""

from __future__ import annotations

import argparse
from pathlib import Path

from signspot.networks.weights import Weights
from signspot_client import BadOptionError
from signspot_export.tensorrt.gpu_repository import GPU_STEPS, export_repository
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
    runtime = gpu.add_mutually_exclusive_group()
    runtime.add_argument(
        "--tensorrt", action="store_true", help="write a Triton model repository: fp16, or int8 with --calibration"
    )
    runtime.add_argument("--cuda", action="store_true", help="write one for ONNX Runtime's CUDA provider, in fp16")
    gpu.add_argument(
        "--on-gpu", nargs="*", choices=GPU_STEPS, help="the steps that leave the host (both; decode implies unbend)"
    )


def run(args: argparse.Namespace) -> int:
    for_gpu = args.tensorrt or args.cuda
    if not (args.calibration or args.float or for_gpu):
        raise BadOptionError("choose what to write: --calibration, --float, --tensorrt or --cuda")
    if (args.float or args.crops) if for_gpu else args.on_gpu is not None:
        raise BadOptionError("--on-gpu needs --tensorrt or --cuda, and --float and --crops do not go with those")
    if args.cuda and args.calibration:
        raise BadOptionError("on a GPU, --calibration needs --tensorrt")
    base = Weights.open(args.weights)
    if for_gpu:
        models = _chosen_models(base, None) | (_chosen_models(base, args.checkpoints) if args.checkpoints else {})
        steps = GPU_STEPS if args.on_gpu is None else args.on_gpu
        export_repository(models, base, args.out, args.tensorrt, args.calibration or [], steps)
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
