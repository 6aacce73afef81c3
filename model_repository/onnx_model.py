"""The `model.py` of every network that ONNX Runtime runs in place of TensorRT."""

from typing import Any

import triton_python_backend_utils as pb_utils

from signspot.serving.settings import Settings
from signspot.serving.tensors import from_triton, to_triton


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        self.name = args["model_name"]
        self.networks = Settings.of_model(args).local_networks()

    def execute(self, requests: list[Any]) -> list[Any]:
        feeds = [{tensor.name(): from_triton(tensor) for tensor in request.inputs()} for request in requests]
        answers = self.networks.run_all(self.name, feeds)
        return [pb_utils.InferenceResponse(to_triton(pb_utils, outputs)) for outputs in answers]
