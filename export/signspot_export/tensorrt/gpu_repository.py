"""Writes the model repository that `signspot serve --repository` takes."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path

import numpy as np
import onnx
import torch
from PIL import Image, ImageDraw
from tritonclient.grpc.model_config_pb2 import ModelConfig

from signspot.networks.interface import MAX_SIDE
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights
from signspot.outputs.fonts import font
from signspot.serving.repository import (
    GPU_CONFIG,
    SPOTTER,
    TEMPLATES,
    add_warm_up,
    network_config,
    network_names,
    read_config,
    write_model,
)
from signspot_client import BadOptionError, SignspotError, protocol
from signspot_export.calibration import record_feeds
from signspot_export.quantise import Feed
from signspot_export.tensorrt.agreement import TOLERANCES, check_agreement, check_finite
from signspot_export.tensorrt.engines import TensorRt
from signspot_export.tensorrt.half import to_half
from signspot_export.tensorrt.int8 import to_int8
from signspot_export.tensorrt.profiles import profile_of
from signspot_export.weights_folder import Models, write_weights

GPU_STEPS = ("unbend", "decode")
WEIGHTS = f"../{SPOTTER}/1/weights"  # from any model's folder
SIGN = ("PHỞ BÒ Hà Nội", "Cà phê sữa đá 25.000đ", "Open daily from 6:30 to 22:00", "ĐƯỜNG Nguyễn Huệ")


def export_repository(
    models: Models, base: Weights, out: Path, tensorrt: bool, calibration: list[Path], on_device: Collection[str]
) -> None:
    """Without `tensorrt`, ONNX Runtime's CUDA provider runs the networks. Convolutions are int8 with `calibration`."""
    if out.exists() and any(out.iterdir()):
        raise BadOptionError(f"{out} is not empty")
    builder = installed_tensorrt() if tensorrt else None
    with tempfile.TemporaryDirectory() as scratch:
        floats = write_weights(models, base, Path(scratch, "weights"), [])
        write_repository(builder, floats, Path(scratch, "models"), calibration, on_device)
        shutil.copytree(Path(scratch, "models"), out, dirs_exist_ok=True)  # only once every engine has passed


def installed_tensorrt() -> TensorRt:
    try:
        import tensorrt
    except ModuleNotFoundError as error:
        raise SignspotError("signspot export --tensorrt needs the [tensorrt] extra") from error
    if not torch.cuda.is_available():
        raise SignspotError("no GPU is visible, and engines must be built on the kind that will run them")
    # NVIDIA's images name their own version here, and load no engine from another.
    if (wanted := os.getenv("TRT_VERSION", tensorrt.__version__)).split(".")[:3] != tensorrt.__version__.split(".")[:3]:
        raise SignspotError(f"this image's Triton needs TensorRT {wanted}, not {tensorrt.__version__}")
    return TensorRt(tensorrt)


def write_repository(
    builder: TensorRt | None, floats: Weights, out: Path, calibration: list[Path], on_device: Collection[str]
) -> None:
    """`floats` is a weights folder of float graphs. The repository gets one of fp16 graphs."""
    spotter, front = (read_config(TEMPLATES / name / GPU_CONFIG) for name in (SPOTTER, protocol.MODEL))
    spotter.parameters["on_device"].string_value = " ".join(on_device)
    for config in (spotter, front):
        config.parameters["weights"].string_value = WEIGHTS
        write_model(out, config)
    write_model(out, read_config(TEMPLATES / protocol.PICTURE_MODEL / GPU_CONFIG))
    shutil.copytree(floats.folder, out / SPOTTER / WEIGHTS, ignore=shutil.ignore_patterns("*.safetensors"))
    halves, step = Weights.open(out / SPOTTER / WEIGHTS), int(spotter.parameters["side_step"].string_value)
    feeds = _real_feeds(floats, calibration) if builder else {}
    for name in network_names(floats):
        config, graph = network_config(floats, name, GPU_CONFIG), to_half(onnx.load(floats.graph_path(name)))
        onnx.save(graph, halves.graph_path(name))
        add_warm_up(config, floats, list(range(step, MAX_SIDE + 1, step)))
        if builder is None:
            write_model(out, _on_onnx_runtime(config))
        else:
            plan = _checked_plan(builder, floats, config, graph, feeds[name], int8=bool(calibration))
            (write_model(out, config) / "model.plan").write_bytes(plan)


def _on_onnx_runtime(config: ModelConfig) -> ModelConfig:
    config.backend = "python"
    config.instance_group[0].count = 1  # each is a process, and processes only take turns on a GPU
    for key, value in {"weights": WEIGHTS, "device": "cuda", "FORCE_CPU_ONLY_INPUT_TENSORS": "no"}.items():
        config.parameters[key].string_value = value
    return config


def _real_feeds(floats: Weights, calibration: list[Path]) -> dict[str, list[Feed]]:
    with tempfile.TemporaryDirectory() as scratch:
        feeds = record_feeds(floats, calibration or [_draw_sign(Path(scratch, "sign.png"))], crops=False)
    if missed := [name for name in network_names(floats) if name not in feeds]:
        raise BadOptionError(f"the pictures never reach {missed[0]}, so its engine cannot be checked")
    return feeds


def _checked_plan(
    builder: TensorRt, floats: Weights, config: ModelConfig, graph: onnx.ModelProto, feeds: list[Feed], int8: bool
) -> bytes:
    name, profile = config.name, profile_of(config, floats)
    plan = builder.build(name, to_int8(graph, feeds) if int8 else graph, profile)
    engine = builder.load(plan)
    gaps = check_agreement(name, engine, OnnxNetworks(floats), feeds, TOLERANCES["int8" if int8 else "fp16"])
    for extreme in ("smallest", "largest"):
        check_finite(
            name, engine(_stretched(feeds[0], {key: getattr(sizes, extreme) for key, sizes in profile.items()}))
        )
    print(f"{name}: agrees ({', '.join(f'{key} {value:.2g}' for key, value in gaps.items())})", file=sys.stderr)
    return plan


def _stretched(feed: Feed, shapes: dict[str, tuple[int, ...]]) -> Feed:
    """Cut or repeated along each axis."""
    return {
        key: array[np.ix_(*(np.arange(size) % given for size, given in zip(shapes[key], array.shape, strict=True)))]
        for key, array in feed.items()
    }


def _draw_sign(path: Path) -> Path:
    sign = Image.linear_gradient("L").resize((800, 480)).point(lambda level: 150 + level // 3).convert("RGB")
    for row, (text, colour) in enumerate(zip(SIGN, ("darkred", "navy", "black", "darkgreen"), strict=True)):
        ImageDraw.Draw(sign).text((400, 80 + 105 * row), text, colour, font(72 - 12 * row), anchor="mm")
    sign.rotate(4, Image.Resampling.BICUBIC).save(path)
    return path
