"""The `parameters` of a Python model's configuration."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from signspot.networks.weights import Weights


@dataclass(frozen=True)
class Settings:
    weights: Weights
    side_step: int
    lanes: int  # calls and pages that one request may have under way
    in_process: frozenset[str]  # graphs that the spotter runs itself
    device: str  # PyTorch's name for where the networks leave their outputs; empty if they are plain arrays
    on_device: frozenset[str]  # which of "unbend" and "decode" run there too

    @classmethod
    def of_model(cls, args: dict[str, str]) -> Settings:
        """`args` are those that Triton passes to `initialize`."""
        given = {key: value["string_value"] for key, value in json.loads(args["model_config"])["parameters"].items()}
        return cls(
            Weights.open(Path(args["model_repository"], given["weights"])),
            int(given.get("side_step", 32)),
            int(given.get("lanes", 1)),
            frozenset(given.get("in_process", "").split()),
            given.get("device", ""),
            frozenset(given.get("on_device", "").split()),
        )
