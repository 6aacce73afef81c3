"""Makes a model repository that Triton can load, from the configurations in model_repository/ and a weights folder."""

from __future__ import annotations

import math
import shutil
from pathlib import Path

import onnxruntime
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import TYPE_FP32, TYPE_UINT8, ModelConfig

from signspot.networks.weights import Weights
from signspot_client import protocol

SPOTTER = "spotter"
GPU_CONFIG = "config.pbtxt"
CPU_CONFIG = "configs/cpu.pbtxt"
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
        script = "spotter/1/model.py" if config.name == SPOTTER else "onnx_model.py"
        shutil.copyfile(TEMPLATES / script, version / "model.py")
        # A file in the way of Python's cache, which a polling Triton would take for a change, and load again.
        (version / "__pycache__").touch()
    return version


def network_config(weights: Weights, name: str, variant: str) -> ModelConfig:
    """The template's settings with the graph's own tensors, which depend on the alphabet and the backbone."""
    unoptimised = onnxruntime.SessionOptions()
    unoptimised.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    unoptimised.intra_op_num_threads = 1
    graph = onnxruntime.InferenceSession(weights.graph_path(name), unoptimised, ["CPUExecutionProvider"])
    config = _template(name, {tensor.name for tensor in graph.get_inputs()}, variant)
    config.name = name
    for listed, tensors in ((config.input, graph.get_inputs()), (config.output, graph.get_outputs())):
        del listed[:]
        for tensor in tensors:
            dims = [size if isinstance(size, int) else -1 for size in tensor.shape]
            listed.add(name=tensor.name, data_type=TYPES[tensor.type], dims=dims[1:] if config.max_batch_size else dims)
    return config


def _template(name: str, inputs: set[str], variant: str) -> ModelConfig:
    """A graph with no folder of its own, such as a new recognizer, borrows from one that takes the same inputs."""
    for path in sorted(TEMPLATES.glob(f"*/{variant}"), key=lambda path: (path != TEMPLATES / name / variant, path)):
        config = read_config(path)
        if config.name not in (protocol.MODEL, SPOTTER) and {tensor.name for tensor in config.input} == inputs:
            return config
    # Anything else is served unbatched, with the backend and instances of the first stage.
    like = read_config(TEMPLATES / "stage1" / variant)
    return ModelConfig(backend=like.backend, instance_group=like.instance_group)


def write_cpu_repository(repository: Path, weights: Weights, cores: int, queue: int | None) -> None:
    spotter = read_config(TEMPLATES / SPOTTER / CPU_CONFIG)
    if queue is not None:
        spotter.dynamic_batching.default_queue_policy.max_queue_size = queue
    in_process = spotter.parameters["in_process"].string_value.split()
    networks = [network_config(weights, name, CPU_CONFIG) for name in weights.graph_names if name not in in_process]
    for config in (spotter, *networks):
        config.parameters["weights"].string_value = str(weights.folder.resolve())
        config.instance_group[0].count = math.ceil(config.instance_group[0].count * cores / 2)
        write_model(repository, config)
    write_model(repository, read_config(TEMPLATES / protocol.MODEL / GPU_CONFIG))
