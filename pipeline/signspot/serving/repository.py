"""Makes a model repository that Triton can load, from the configurations in model_repository/ and a weights folder."""

from __future__ import annotations

import math
import shutil
from pathlib import Path

from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import TYPE_FP32, TYPE_UINT8, ModelConfig

from signspot.networks.weights import Weights
from signspot.serving.graph_tensors import tensors_of
from signspot_client import Options, protocol

SPOTTER = "spotter"
SAMPLER = "sampler"  # the graph that is no model: the spotter samples by itself, so that a feature map travels once
GPU_CONFIG = "config.pbtxt"
CPU_CONFIG = "configs/cpu.pbtxt"
KINDS = {"image": "trunk", "samples": "stage", "crops": "recognizer"}  # a network's template, by its first input
CORES_A_FRONT = 8
TYPES = {"tensor(float)": TYPE_FP32, "tensor(uint8)": TYPE_UINT8}

_IN_WHEEL = Path(__file__).with_name("model_repository")
TEMPLATES = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "model_repository"


def read_config(path: Path) -> ModelConfig:
    return text_format.Parse(path.read_text("utf-8"), ModelConfig())


def write_model(repository: Path, config: ModelConfig) -> Path:
    """Returns the model's version folder, which holds its `model.py` if it needs one."""
    version = repository / config.name / "1"
    version.mkdir(parents=True, exist_ok=True)
    (version.parent / GPU_CONFIG).write_text(text_format.MessageToString(config, use_short_repeated_primitives=True))
    if config.backend == "python":
        own = TEMPLATES / config.name / "1/model.py"
        shutil.copyfile(own if own.exists() else TEMPLATES / "onnx_model.py", version / "model.py")
        # A file in the way of Python's cache, which a polling Triton would take for a change, and load again.
        (version / "__pycache__").touch()
    return version


def network_names(weights: Weights) -> list[str]:
    return [name for name in weights.graph_names if name != SAMPLER]


def network_config(weights: Weights, name: str, variant: str) -> ModelConfig:
    """Its template's settings, with the graph's own tensors."""
    inputs, outputs = tensors_of(weights.graph_path(name))
    config = read_config(TEMPLATES / "networks" / KINDS.get(inputs[0].name, "head") / variant)
    config.name = name
    for listed, tensors in ((config.input, inputs), (config.output, outputs)):
        for tensor in tensors:
            dims = [size if isinstance(size, int) else -1 for size in tensor.shape]
            listed.add(name=tensor.name, data_type=TYPES[tensor.type], dims=dims[1:] if config.max_batch_size else dims)
    return config


def crop_widths(weights: Weights, graph: str) -> list[int]:
    return sorted(
        {width for each in weights.members.values() if each.graph == graph for width in each.settings["widths"]}
    )


def add_warm_up(config: ModelConfig, weights: Weights, sides: list[int]) -> None:
    """One row of each shape that the network will get, with the trunk's sheets of all `sides`."""
    free: list[tuple[int, ...]] = [()]
    if config.input[0].name == "image":
        free = [(height, width) for height in sides for width in sides]
    elif config.input[0].name == "crops":
        free = [(width,) for width in crop_widths(weights, config.name)]
    for sizes in free if config.max_batch_size else ():
        sample = config.model_warmup.add(name="x".join(map(str, sizes)) or "row", batch_size=1)
        for tensor in config.input:
            given, entry = iter(sizes), sample.inputs[tensor.name]
            entry.data_type, entry.zero_data = tensor.data_type, True
            entry.dims.extend(size if size > 0 else next(given) for size in tensor.dims)


def write_cpu_repository(repository: Path, weights: Weights, cores: int, queue: int | None) -> None:
    spotter, front = read_config(TEMPLATES / SPOTTER / CPU_CONFIG), read_config(TEMPLATES / protocol.MODEL / GPU_CONFIG)
    # A process for each of the other members would take memory even where nobody asks for it.
    usual = {*Options().detectors, *Options().recognizers}
    graphs = [{each.graph for name, each in weights.members.items() if (name in usual) == wanted} for wanted in (0, 1)]
    in_process = sorted(graphs[0] - graphs[1])
    spotter.parameters["in_process"].string_value = " ".join(in_process)
    networks = [network_config(weights, name, CPU_CONFIG) for name in network_names(weights) if name not in in_process]
    for config in networks:
        add_warm_up(config, weights, [64])
    for config in (spotter, *networks):
        config.instance_group[0].count = math.ceil(config.instance_group[0].count * cores / 2)
    policy, spotters = spotter.dynamic_batching.default_queue_policy, spotter.instance_group[0].count
    policy.max_queue_size = queue or policy.max_queue_size
    front.instance_group[0].count = fronts = math.ceil(cores / CORES_A_FRONT)
    front.parameters["requests"].string_value = str(math.ceil((policy.max_queue_size + spotters) / fronts))
    front.parameters["pages"].string_value = str(math.ceil(spotters / fronts))
    for config in (front, spotter, *networks):
        config.parameters["weights"].string_value = str(weights.folder.resolve())
        write_model(repository, config)
    write_model(repository, read_config(TEMPLATES / protocol.PICTURE_MODEL / GPU_CONFIG))
