"""The `model.py` of every network on a CPU, where ONNX Runtime stands in for TensorRT."""

from typing import Any

import triton_python_backend_utils as pb_utils

from signspot.networks.onnx_networks import OnnxNetworks
from signspot.serving.settings import Settings


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        self.name = args["model_name"]
        self.networks = OnnxNetworks(Settings.of_model(args).weights)

    def execute(self, requests: list[Any]) -> list[Any]:
        return [self.answer(request) for request in requests]

    def answer(self, request: Any) -> Any:
        outputs = self.networks.run(self.name, **{tensor.name(): tensor.as_numpy() for tensor in request.inputs()})
        return pb_utils.InferenceResponse([pb_utils.Tensor(name, array) for name, array in outputs.items()])
