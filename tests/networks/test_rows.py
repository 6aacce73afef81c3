"""A row's outputs do not depend on the other rows of its call, so a picture's do not depend on its batch."""

import numpy as np
import pytest

from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights


@pytest.mark.parametrize("stage", ["stage1", "stage2"])
def test_a_contour_moves_exactly_as_it_does_alone(stage):
    networks, random = OnnxNetworks(Weights.open()), np.random.default_rng(0)
    feed = {
        "samples": random.random((43, 32, 192), np.float32),
        "contours": 300 * random.random((43, 32, 2), np.float32),
    }
    together, *alone = networks.run_all(stage, [feed, *({k: v[[row]] for k, v in feed.items()} for row in range(43))])
    for key, rows in together.items():
        assert (rows == np.concatenate([each[key] for each in alone])).all()
