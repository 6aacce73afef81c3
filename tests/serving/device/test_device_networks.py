"""The device's networks and sampling give what the embedded reader's give. On a GPU they run there."""

import numpy as np
import onnxruntime
import pytest

from pictures import Text, contours_of, render
from signspot.geometry.pictures import unbend
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.serving.device import networks
from signspot.serving.device.networks import DeviceNetworks
from signspot.serving.device.sessions import CUDA

DEVICE = "cuda" if CUDA in onnxruntime.get_available_providers() else "cpu"
WORDS = [Text("một", 60, 30, 30), Text("hai", 100, 80, 40, angle=25), Text("ba", 190, 120, 30)]


def test_feeds_share_runs_and_keep_their_own_rows(floats, monkeypatch):
    monkeypatch.setitem(networks.RUN_INPUT, DEVICE, 30_000)  # two rows, so that the last run is not full
    image, contours = render(WORDS, (192, 128)).array, contours_of(WORDS)
    feeds = [
        {"crops": unbend(image, contours[rows], width)} for rows, width in (([0, 1, 2], 96), ([1], 64), ([2, 0], 96))
    ]
    device = DeviceNetworks(floats, DEVICE)
    given, wanted = device.run_all("svtr", feeds), OnnxNetworks(floats).run_all("svtr", feeds)
    for ours, theirs in zip(given, wanted, strict=True):
        assert np.exp(ours["log_probs"]) == pytest.approx(np.exp(theirs["log_probs"]), abs=1e-3)
    assert (device.run_all("svtr", feeds[2:])[0]["log_probs"] == given[2]["log_probs"]).all()


def test_sampling_many_maps_at_once_equals_the_samplers_graph(floats):
    random = np.random.default_rng(0)
    features = [
        random.normal(size=shape).astype(np.float32) for shape in ((2, 96, 8, 12), (1, 96, 4, 4), (2, 96, 16, 8))
    ]
    sheets, contours = np.array([0, 1, 1, 2, 4, 4]), random.uniform(-20, 140, (6, 32, 2)).astype(np.float32)
    given = DeviceNetworks(floats, DEVICE).sample(features, sheets, contours).cpu().numpy()
    assert np.allclose(given, OnnxNetworks(floats).sample(features, sheets, contours), atol=1e-4)
