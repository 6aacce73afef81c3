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

from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights
from signspot.outputs.fonts import font
from signspot.serving.repository import GPU_CONFIG, SPOTTER, TEMPLATES, network_config, read_config, write_model
from signspot_client import BadOptionError, SignspotError, protocol
from signspot_export.calibration import record_feeds
from signspot_export.quantise import Feed
from signspot_export.tensorrt.agreement import TOLERANCES, check_agreement, check_finite
from signspot_export.tensorrt.engines import TensorRt
from signspot_export.tensorrt.half import to_half
from signspot_export.tensorrt.int8 import to_int8
from signspot_export.tensorrt.profiles import profile_of
from signspot_export.weights_folder import Models, write_weights

SIGN = ("PHỞ BÒ Hà Nội", "Cà phê sữa đá 25.000đ", "Open daily from 6:30 to 22:00", "ĐƯỜNG Nguyễn Huệ")


def export_tensorrt(
    models: Models, base: Weights, out: Path, calibration: list[Path], on_device: Collection[str] = ()
) -> None:
    """Engines are fp16, with int8 convolutions if there are `calibration` photos."""
    if out.exists() and any(out.iterdir()):
        raise BadOptionError(f"{out} is not empty")
    builder = installed_tensorrt()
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
    builder: TensorRt, floats: Weights, out: Path, calibration: list[Path], on_device: Collection[str]
) -> None:
    """`floats` is a weights folder of float graphs."""
    with tempfile.TemporaryDirectory() as scratch:
        feeds = record_feeds(floats, calibration or [_draw_sign(Path(scratch, "sign.png"))], crops=False)
    reference, tolerance = OnnxNetworks(floats), TOLERANCES["int8" if calibration else "fp16"]
    for name in floats.graph_names:
        if name not in feeds:
            raise BadOptionError(f"the pictures never reach {name}, so its engine cannot be checked")
        config = network_config(floats, name, GPU_CONFIG)
        profile, graph = profile_of(config), to_half(onnx.load(floats.graph_path(name)))
        plan = builder.build(name, to_int8(graph, feeds[name]) if calibration else graph, profile)
        engine = builder.load(plan)
        gaps = check_agreement(name, engine, reference, feeds[name], tolerance)
        for extreme in ("smallest", "largest"):
            shapes = {key: getattr(sizes, extreme) for key, sizes in profile.items()}
            check_finite(name, engine(_stretched(feeds[name][0], shapes)))
        (write_model(out, config) / "model.plan").write_bytes(plan)
        print(f"{name}: agrees ({', '.join(f'{key} {value:.2g}' for key, value in gaps.items())})", file=sys.stderr)
    spotter = read_config(TEMPLATES / SPOTTER / GPU_CONFIG)
    spotter.parameters["weights"].string_value = "weights"
    spotter.parameters["on_device"].string_value = " ".join(on_device)
    shutil.copytree(floats.folder, write_model(out, spotter).with_name("weights"))
    write_model(out, read_config(TEMPLATES / protocol.MODEL / GPU_CONFIG))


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
