"""The configurations match the graphs, and the steps keep within the profiles made from them."""

from collections import Counter

import numpy as np
import onnx
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tritonclient.grpc.model_config_pb2 import TYPE_FP32, TYPE_UINT8

from signspot.detection.presets import PRESETS
from signspot.geometry.contours import from_quads
from signspot.geometry.pictures import HostPictures
from signspot.networks.interface import CANDIDATES, MAX_CONTOURS, MAX_CROPS, MAX_SHEETS, MAX_SIDE
from signspot.networks.onnx_networks import joined
from signspot.networks.weights import Weights
from signspot.serving.repository import (
    CPU_CONFIG,
    GPU_CONFIG,
    SPOTTER,
    TEMPLATES,
    add_warm_up,
    network_config,
    network_names,
    read_config,
)
from signspot.spotting.spotter import Spotter
from signspot_client import Options
from signspot_export.tensorrt.profiles import profile_of

WEIGHTS = Weights.open()
TYPES = {onnx.TensorProto.FLOAT: TYPE_FP32, onnx.TensorProto.UINT8: TYPE_UINT8}
GPU_STEP = int(read_config(TEMPLATES / SPOTTER / GPU_CONFIG).parameters["side_step"].string_value)


@pytest.mark.parametrize("variant", [GPU_CONFIG, CPU_CONFIG])
@pytest.mark.parametrize("name", network_names(WEIGHTS))
def test_each_configuration_matches_its_graph_and_warms_up_within_its_profile(name, variant):
    config = network_config(WEIGHTS, name, variant)
    batch = [-1] if config.max_batch_size else []
    listed = [(tensor.name, tensor.data_type, [*batch, *tensor.dims]) for tensor in (*config.input, *config.output)]
    graph = onnx.load(WEIGHTS.graph_path(name)).graph
    kinds = [(tensor.name, tensor.type.tensor_type) for tensor in (*graph.input, *graph.output)]
    assert listed == [(name, TYPES[k.elem_type], [dim.dim_value or -1 for dim in k.shape.dim]) for name, k in kinds]
    assert config.max_batch_size == {"image": MAX_SHEETS, "samples": MAX_CONTOURS, "crops": MAX_CROPS}.get(
        listed[0][0], 0
    )
    add_warm_up(config, WEIGHTS, [GPU_STEP, MAX_SIDE])
    assert bool(config.model_warmup) == bool(batch)
    for warm_up in config.model_warmup:
        for key, sizes in profile_of(config, WEIGHTS).items():
            assert sizes.covers((warm_up.batch_size, *warm_up.inputs[key].dims))


@pytest.mark.parametrize("variant", [GPU_CONFIG, CPU_CONFIG])
def test_the_side_step_divides_the_largest_side(variant):
    step = int(read_config(TEMPLATES / SPOTTER / variant).parameters["side_step"].string_value)
    assert step % 32 == MAX_SIDE % step == 0


class Inventing:
    """Networks that check each call against its profile, and find `words` words of any size and shape."""

    side_step = GPU_STEP

    def __init__(self, profiles, words, seed):
        self.profiles, self.left, self.random = profiles, words, np.random.default_rng(seed)
        self.calls = Counter()

    def run_all(self, name, feeds):
        return [self.run(name, **feed) for feed in feeds]

    def sample(self, features, sheets, contours):
        return np.empty((len(contours), 32, 192), np.float32)

    def run(self, name, **inputs):
        self.calls[name] += 1
        assert inputs.keys() == self.profiles[name].keys()
        for key, tensor in inputs.items():
            assert self.profiles[name][key].covers(tensor.shape), (name, key, tensor.shape)
        if name == "trunk":
            return joined([self.trunk(*sheet.shape[:2]) for sheet in inputs["image"]])
        if "crops" in inputs:
            classes = len(WEIGHTS.alphabet) + 1
            chances = np.full((len(inputs["crops"]), 4, classes), 0.2 / classes, np.float32)
            chances[:, range(4), [40, 41, 0, 0]] = 0.8
            return {"log_probs": np.log(chances)}
        count = len(inputs["contours"])
        return {"moved": inputs["contours"], "verdicts": self.random.random((count, 2), np.float32)}

    def trunk(self, height, width):
        assert height % self.side_step == width % self.side_step == 0
        count = min(
            self.left, CANDIDATES - (self.calls["trunk"] > 1)
        )  # a full list is thrown away, and its sheet halved
        self.left -= count
        tall = np.exp(self.random.uniform(1, 3.5, CANDIDATES))
        sizes = np.stack([tall * np.exp(self.random.uniform(-1, 4, CANDIDATES)), tall], 1)[:, None]
        centres = self.random.uniform(0, (width, height), (CANDIDATES, 1, 2))
        return {
            "features": np.empty((1, 96, height // 8, width // 8), np.float32),
            "scores": 0.9 * (np.arange(CANDIDATES) < count)[None].astype(np.float32),
            "contours": from_quads(centres + sizes * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2)[None],
            "kernels": np.zeros((1, height // 2, width // 2), np.uint8),
        }


@pytest.fixture(scope="module")
def profiles():
    return {name: profile_of(network_config(WEIGHTS, name, GPU_CONFIG), WEIGHTS) for name in network_names(WEIGHTS)}


SIDES = st.integers(0, 140).map(lambda power: round(2 ** (power / 10)))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    size=st.tuples(SIDES, SIDES).filter(lambda size: size[0] * size[1] < 2e7),
    words=st.integers(0, 120),
    preset=st.sampled_from(sorted(PRESETS)),
    crops=st.booleans(),
)
@example(size=(1, 1), words=3, preset="accurate", crops=False)
@example(size=(40, 40000), words=50, preset="balanced", crops=False)
@example(size=(40, 40000), words=5, preset="balanced", crops=True)
@example(size=(3000, 4000), words=6 * CANDIDATES, preset="accurate", crops=False)
def test_no_image_size_or_word_count_leaves_a_profile(profiles, size, words, preset, crops):
    networks = Inventing(profiles, words, seed=sum(size))
    Spotter(networks, WEIGHTS).spot(
        HostPictures([np.zeros((*size, 3), np.uint8)] * 2), Options(crops=crops, preset=preset)
    )
    assert networks.calls
    if words > CANDIDATES:
        first_reader = next(name for name in Options().recognizers if name in WEIGHTS.models)
        assert all(networks.calls[name] > 1 for name in ("trunk", "stage1", first_reader))
