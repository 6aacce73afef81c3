"""How answers and errors cross Triton. An error has a status code for callers, and only words for other models."""

from __future__ import annotations

import traceback
from typing import Any

import numpy as np

from signspot_client import BadOptionError, ServerError, SignspotError, UnavailableError, protocol

UNHEALTHY = "is not healthy"  # how Triton, and so the spotter too, reports a model that no longer answers


def answer_of(triton: Any, lines: np.ndarray) -> Any:
    return triton.InferenceResponse([triton.Tensor(protocol.OUTPUT, lines)])


def send(triton: Any, sender: Any, response: Any) -> None:
    sender.send(response, triton.TRITONSERVER_RESPONSE_COMPLETE_FINAL)


def refusal(triton: Any, error: Exception) -> Any:
    """The response for `error`. The supervisor reads the log, and restarts the server if a model is unhealthy."""
    codes = triton.TritonError
    known: dict[type, Any] = {BadOptionError: codes.INVALID_ARG, UnavailableError: codes.UNAVAILABLE}
    code = known.get(type(error), codes.INTERNAL)
    if not isinstance(error, SignspotError) or (code == codes.UNAVAILABLE and UNHEALTHY in str(error)):
        triton.Logger.log_error("".join([f"{error}\n", *traceback.format_tb(error.__traceback__)]))
    return triton.InferenceResponse(error=triton.TritonError(str(error), code))


def error_in(response: Any, model: str) -> SignspotError | None:
    """What a call to another model failed with. Its status code does not arrive."""
    if not response.has_error():
        return None
    message = response.error().message()
    unavailable = UNHEALTHY in message or protocol.QUEUE_FULL in message
    return UnavailableError(message) if unavailable else ServerError(f"{model}: {message}")
