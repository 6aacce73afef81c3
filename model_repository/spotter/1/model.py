"""Moves a request's tensors to and from the pipeline."""

import json
from typing import Any

import numpy as np
import triton_python_backend_utils as pb_utils

from signspot.serving.bls import BlsNetworks, NetworkDownError
from signspot.serving.metrics import Metrics
from signspot.serving.service import Service
from signspot.serving.settings import Settings
from signspot_client import BadOptionError, ServerError, protocol


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        settings = Settings.of_model(args)
        self.metrics = Metrics(pb_utils)
        self.service = Service(BlsNetworks(pb_utils, settings), settings, self.metrics)

    def finalize(self) -> None:
        self.metrics.close()

    def execute(self, requests: list[Any]) -> list[Any]:
        return [self.answer(request) for request in requests]

    def answer(self, request: Any) -> Any:
        data = pb_utils.get_input_tensor_by_name(request, protocol.INPUT).as_numpy().tobytes()
        try:
            pages = self.service.read(data, json.loads(request.parameters()), request.is_cancelled)
        except BadOptionError as error:
            return failure(error, pb_utils.TritonError.INVALID_ARG)
        except NetworkDownError as error:
            pb_utils.Logger.log_error(str(error))
            return failure(error, pb_utils.TritonError.UNAVAILABLE)
        except ServerError as error:
            return failure(error, pb_utils.TritonError.INTERNAL)
        return pb_utils.InferenceResponse([pb_utils.Tensor(protocol.OUTPUT, np.frombuffer(pages, np.uint8))])


def failure(error: Exception, code: Any) -> Any:
    return pb_utils.InferenceResponse(error=pb_utils.TritonError(str(error), code))
