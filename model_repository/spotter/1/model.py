"""Reads a batch of pictures."""

from typing import Any

import triton_python_backend_utils as pb_utils

from signspot.serving.service import Service
from signspot.serving.settings import Settings


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        self.service = Service(pb_utils, Settings.of_model(args))

    def finalize(self) -> None:
        self.service.close()

    def execute(self, requests: list[Any]) -> None:
        self.service.answer(requests)
