"""Takes any file, and answers from another thread, so that a long document keeps no other caller waiting."""

from typing import Any

import triton_python_backend_utils as pb_utils

from signspot.serving.front import Front
from signspot.serving.settings import Settings, parameters_of


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        given = parameters_of(args)
        self.front = Front(pb_utils, Settings.of_model(args).weights, int(given["requests"]), int(given["pages"]))

    def finalize(self) -> None:
        self.front.close()

    def execute(self, requests: list[Any]) -> None:
        for request in requests:
            self.front.accept(request)
