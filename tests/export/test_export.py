import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from pictures import line, render
from signspot import Reader
from signspot.cli.main import main
from signspot.geometry.pictures import unbend
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights
from signspot_export.cpu_rewrites import rewritten_for_cpu
from signspot_export.graphs import graphs_of
from signspot_export.quantise import quantise
from signspot_export.to_onnx import OPSET_WITH_ATTENTION, to_onnx
from signspot_training.checkpoints import save_checkpoint
from signspot_training.networks import Detector
from signspot_training.shipped import load_model

SHIPPED = Weights.open()
SIGN = render([*line("PHỞ BÒ", 208, 70), *line("Lotus 24", 208, 170)], (416, 224))


@pytest.fixture(scope="module")
def models():
    return {name: load_model(SHIPPED, name) for name in SHIPPED.models}


@pytest.fixture(scope="module")
def graphs(models):
    return {graph.name: graph for name, model in models.items() for graph in graphs_of(name, model)}


def in_torch(graph, feed):
    with torch.no_grad():
        outputs = graph.module(**{name: torch.tensor(value) for name, value in feed.items()})
    outputs = outputs if isinstance(outputs, tuple) else (outputs,)
    return {name: value.numpy() for name, value in zip(graph.outputs, outputs, strict=True)}


def feeds(name, graphs):
    """Inputs whose shapes all differ from the traced ones."""
    contours = SIGN.contours
    if name == "trunk":
        return [{"image": SIGN.array[None]}, {"image": SIGN.array[None, 40:72, 100:132]}]
    if "crops" in graphs[name].example:
        return [{"crops": unbend(SIGN.array, contours, 192)}, {"crops": unbend(SIGN.array, contours[:1], 64)}]
    features = in_torch(graphs["trunk"], {"image": SIGN.array[None]})["features"]
    samples = in_torch(graphs["sampler"], {"features": features, "contours": contours})["samples"]
    offered = [{"features": features, "contours": contours[:count], "samples": samples[:count]} for count in (4, 1)]
    return [{key: feed[key] for key in graphs[name].example} for feed in offered]


@pytest.mark.parametrize("name", [name for name in SHIPPED.graph_names if name != "stage2"])
def test_onnx_equals_pytorch_at_untraced_shapes(name, graphs):
    session = onnxruntime.InferenceSession(to_onnx(graphs[name]).SerializeToString())
    for feed in feeds(name, graphs):
        expected, given = (
            in_torch(graphs[name], feed),
            dict(zip(graphs[name].outputs, session.run(None, feed), strict=True)),
        )
        if name == "trunk":  # among the weak candidates, near ties may swap places
            strong = expected["scores"] > 0.05
            for outputs in (expected, given):
                outputs["scores"], outputs["contours"] = outputs["scores"][strong], outputs["contours"][strong]
        for key, value in expected.items():
            np.testing.assert_allclose(
                given[key].astype(float), value, atol=1 if value.dtype == np.uint8 else 5e-3, err_msg=key
            )


def run(model, feed):
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return dict(zip([output.name for output in session.get_outputs()], session.run(None, feed), strict=True))


def assert_same_steps(first, second, inputs):
    """Compares two 8-bit graphs from each rounding to the next, giving both the codes that the first one made.

    Their final outputs cannot be compared closely. The last bit of a float, which differs between CPUs and between
    orders of adding, can tip one code, and the layers after it make 0.3 of that in a log-probability.
    """
    results = [output.name for output in first.graph.output]
    rounded = [{n.output[0] for n in m.graph.node if n.op_type == "QuantizeLinear"} for m in (first, second)]
    cuts = sorted(rounded[0] & rounded[1])
    assert len(cuts) > 0.8 * len(rounded[0])

    def codes(name):
        return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.UINT8, None)

    for node in second.graph.node:
        if node.output[0] in cuts:
            node.output[0] += "/own"
    first.graph.output.extend(map(codes, cuts))
    second.graph.input.extend(map(codes, cuts))
    second.graph.output.extend(codes(f"{cut}/own") for cut in cuts)
    for feed in inputs:
        before = run(first, feed)
        after = run(second, feed | {cut: before[cut] for cut in cuts})
        for cut in cuts:
            apart = np.abs(after[f"{cut}/own"].astype(int) - before[cut])
            assert apart.max() <= 1 and apart.sum() <= 2 + apart.size / 1000, f"codes differ at {cut}"
        for result in results:
            np.testing.assert_allclose(after[result], before[result], atol=1e-3)


@pytest.mark.parametrize("name", ["trunk", "stage1", "abinet"])
def test_the_rewrites_for_cpus_change_no_result(name, graphs, tmp_path, monkeypatch):
    monkeypatch.setattr("signspot_export.quantise.rewritten_for_cpu", lambda model: model)
    onnx.save(to_onnx(graphs[name], OPSET_WITH_ATTENTION), tmp_path / "plain.onnx")
    quantise(tmp_path / "plain.onnx", feeds(name, graphs)[:1])
    plain, rewritten = onnx.load(tmp_path / "plain.onnx"), rewritten_for_cpu(onnx.load(tmp_path / "plain.onnx"))
    for node in rewritten.graph.node:
        settings = {setting.name: onnx.helper.get_attribute_value(setting) for setting in node.attribute}
        assert node.op_type != "Resize" and (node.op_type != "Attention" or "q_num_heads" in settings)
    assert_same_steps(plain, rewritten, feeds(name, graphs))


def test_that_comparison_notices_a_bias_that_is_slightly_off(graphs, tmp_path):
    onnx.save(to_onnx(graphs["stage1"], OPSET_WITH_ATTENTION), tmp_path / "stage.onnx")
    quantise(tmp_path / "stage.onnx", feeds("stage1", graphs)[:1])
    right, wrong = onnx.load(tmp_path / "stage.onnx"), onnx.load(tmp_path / "stage.onnx")
    bias = next(tensor for tensor in wrong.graph.initializer if tensor.name.endswith("mlp.0.bias"))
    bias.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(bias) + np.float32(0.01), bias.name))
    with pytest.raises(AssertionError, match="codes differ"):
        assert_same_steps(right, wrong, feeds("stage1", graphs))


def test_the_rebuilt_detector_agrees_with_the_8_bit_graphs(graphs):
    networks, feed = OnnxNetworks(SHIPPED), {"image": SIGN.array[None]}
    rebuilt, shipped = in_torch(graphs["trunk"], feed), networks.run("trunk", **feed)
    assert np.corrcoef(rebuilt["features"].ravel(), shipped["features"].ravel())[0, 1] > 0.98
    words = [outputs["kernels"] > 127 for outputs in (rebuilt, shipped)]
    assert (words[0] & words[1]).sum() > 0.9 * (words[0] | words[1]).sum() > 1000
    for stage in ("stage1", "stage2"):
        feed = feeds(stage, graphs)[0]
        np.testing.assert_allclose(
            in_torch(graphs[stage], feed)["moved"], networks.run(stage, **feed)["moved"], atol=1.5
        )


@pytest.mark.parametrize("name", SHIPPED.recognizers)
def test_a_rebuilt_recognizer_agrees_with_its_8_bit_graph(name, graphs):
    feed = {"crops": unbend(SIGN.array, SIGN.contours, 96)}
    rebuilt, shipped = in_torch(graphs[name], feed)["log_probs"], OnnxNetworks(SHIPPED).run(name, **feed)["log_probs"]
    assert np.abs(np.exp(rebuilt) - np.exp(shipped)).sum(2)[:, :3].mean() < 0.1


def test_the_rebuilt_detector_trains_with_both_of_dbs_maps():
    detector = load_model(SHIPPED, "detector")
    *_, db = detector(torch.tensor(SIGN.array).permute(2, 0, 1)[None] / 255)
    thresholds = db[0, 1].sigmoid()
    x, y = (SIGN.contours[0, 8] / 2).astype(int)
    assert thresholds[y, x] > 0.4  # trained to rise on a word's edge
    db.sum().backward()
    assert all(
        weight.grad.abs().sum() > 0 for weight in (detector.db_head[1].weight, detector.trunk.backbone.conv1.weight)
    )


def test_the_backbone_is_a_choice():
    features, *_ = Detector("mobilenetv3_small_050").eval()(torch.zeros(1, 3, 64, 96))
    assert features.shape == (1, 96, 8, 12)


def test_a_checkpoint_becomes_a_weights_folder_that_reads_and_rebuilds(models, tmp_path, capsys):
    save_checkpoint(models["svtr"], SHIPPED.models["svtr"], tmp_path / "svtr.safetensors")
    command = ["export", "--checkpoints", str(tmp_path), "--out", str(tmp_path / "out")]
    command += ["--calibration", str(SIGN.save(tmp_path / "sign.png"))]
    assert main(command) == 0
    weights = Weights.open(tmp_path / "out")
    assert Reader(weights=weights.folder).read(SIGN.array).text == "PHỞ BÒ\nLotus 24"
    stored = weights.graph_path("svtr").stat().st_size + weights.remainder_path("svtr").stat().st_size
    assert stored < 1.25 * sum(weight.numel() for weight in models["svtr"].parameters())  # about a byte a weight
    for key, rebuilt in load_model(weights, "svtr").state_dict().items():
        original = models["svtr"].state_dict()[key]
        assert (rebuilt - original).float().norm() <= 0.03 * original.float().norm(), key
    assert main(command) == 2
    assert "not empty" in capsys.readouterr().err
