"""All of the GPU deployment that a CPU can check. TensorRT-RTX builds each graph, and ONNX Runtime runs it."""

import numpy as np
import onnx
import onnxruntime
import pytest
import tensorrt_rtx

from signspot.networks.onnx_networks import OnnxNetworks
from signspot.serving.local import LocalServer, move_to_cpu
from signspot.serving.repository import GPU_CONFIG, SPOTTER, network_config, network_names, read_config
from signspot.serving.supervisor import ENTRANCES
from signspot_client import Client, SignspotError
from signspot_export.calibration import record_feeds
from signspot_export.tensorrt.agreement import TOLERANCES, check_agreement
from signspot_export.tensorrt.engines import TensorRt
from signspot_export.tensorrt.gpu_repository import GPU_STEPS, write_repository
from signspot_export.tensorrt.half import to_half
from signspot_export.tensorrt.int8 import to_int8
from signspot_export.tensorrt.profiles import profile_of


def for_some_gpu(config):
    config.num_compute_capabilities = 1
    config.set_compute_capability(tensorrt_rtx.ComputeCapability.SM89, 0)


class WithoutGpu(TensorRt):
    """Builds real engines, and runs the graphs that they were built from."""

    def __init__(self):
        super().__init__(tensorrt_rtx, for_some_gpu)
        self.built = {}

    def build(self, name, graph, profile):
        plan = super().build(name, graph, profile)
        self.built[plan] = graph, profile
        return plan

    def load(self, plan):
        graph, profile = self.built[plan]
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        session = onnxruntime.InferenceSession(graph.SerializeToString(), options)

        def run(feed):
            assert all(profile[key].covers(array.shape) for key, array in feed.items())
            if all(array.shape == profile[key].largest for key, array in feed.items()):
                feed = {key: array[:1] for key, array in feed.items()}  # the whole batch would take a CPU a minute
            return dict(zip((output.name for output in session.get_outputs()), session.run(None, feed), strict=True))

        return run


@pytest.fixture(scope="module")
def exported(floats, tmp_path_factory):
    out = tmp_path_factory.mktemp("exported")
    write_repository(WithoutGpu(), floats, out, [], GPU_STEPS)
    return out


@pytest.fixture(scope="module")
def feeds(floats, tmp_path_factory, photos):
    path = tmp_path_factory.mktemp("calibration") / "sign.png"
    path.write_bytes(photos[1])
    return record_feeds(floats, [path], crops=False)


def test_every_graph_builds_into_a_complete_repository(exported, floats):
    assert {path.name for path in exported.iterdir()} == {*network_names(floats), SPOTTER, *ENTRANCES}
    for name in network_names(floats):
        config = read_config(exported / name / GPU_CONFIG)
        assert (exported / name / "1/model.plan").stat().st_size > 10_000
        assert config.backend == "tensorrt"
        assert config.HasField("dynamic_batching") == (config.max_batch_size > 0)


def test_coordinates_stay_float32(floats, feeds):
    """fp16 has steps of 4 pixels at 4,096, so a contour moved there would not move alike."""
    graph = to_half(onnx.load(floats.graph_path("stage1")))
    matrices = [tensor for tensor in graph.graph.initializer if np.prod(tensor.dims) > 5000]
    assert {tensor.data_type for tensor in matrices} == {onnx.TensorProto.FLOAT16}
    session, feed = onnxruntime.InferenceSession(graph.SerializeToString()), feeds["stage1"][0]
    near, far = (session.run(["moved"], feed | {"contours": feed["contours"] + by})[0] for by in (0, 4096))
    assert np.abs(far - 4096 - near).max() < 0.2


@pytest.mark.parametrize("name", ["trunk", "svtr"])
def test_int8_graphs_are_symmetric_and_build_and_agree(floats, feeds, name):
    graph = to_int8(to_half(onnx.load(floats.graph_path(name))), feeds[name])
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.graph.initializer}
    zero_points = [constants[node.input[2]] for node in graph.graph.node if node.op_type == "QuantizeLinear"]
    assert len(zero_points) > 20
    assert all(zeros.dtype == np.int8 and not zeros.any() for zeros in zero_points)
    builder = WithoutGpu()
    engine = builder.load(builder.build(name, graph, profile_of(network_config(floats, name, GPU_CONFIG), floats)))
    gaps = check_agreement(name, engine, OnnxNetworks(floats), feeds[name][:1], TOLERANCES["int8"])
    assert min(gaps.values()) > 0


@pytest.mark.parametrize(
    ("name", "key", "spoil", "message"),
    [
        ("stage1", "moved", lambda moved: moved + 0.5, "moved differ"),
        ("stage1", "verdicts", lambda verdicts: verdicts * np.nan, "NaN"),
        ("stage1", "verdicts", lambda verdicts: verdicts[:, :1], "shape"),
        ("svtr", "log_probs", lambda log_probs: np.roll(log_probs, 1, 1), "log_probs differ"),
        ("trunk", "contours", lambda contours: contours + 1, "contours differ"),
        ("trunk", "kernels", np.zeros_like, "kernels differ"),
    ],
)
def test_an_engine_that_differs_is_refused(floats, feeds, name, key, spoil, message):
    reference = OnnxNetworks(floats)

    def engine(feed):
        outputs = reference.run(name, **feed)
        return outputs | {key: spoil(outputs[key])}

    with pytest.raises(SignspotError, match=message):
        check_agreement(name, engine, reference, feeds[name][:1], TOLERANCES["fp16"])


@pytest.mark.server
def test_the_gpu_path_on_cpu_tensors_reads_alike(floats, photos, pages, tmp_path):
    """What `signspot export --cuda` writes, in the real Triton. Its spotter is the one that TensorRT's engines get."""
    write_repository(None, floats, tmp_path / "models", [], GPU_STEPS)
    move_to_cpu(tmp_path / "models")
    with LocalServer("--repository", tmp_path / "models") as server, Client(server.endpoint) as client:
        together, alone = list(client.read_all(photos)), client.read(photos[0])
        metrics = server.settled_metrics()
    assert [page.text for page in together] == [page.text for page in pages]
    assert alone == together[0]
    assert (metrics["signspot_device_decodes_total"], metrics["signspot_device_decode_failures_total"]) == (2, 0)
