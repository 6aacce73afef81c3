"""The `parameters` of a Python model's configuration."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from signspot.networks.interface import Networks
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights


def parameters_of(args: dict[str, str]) -> dict[str, str]:
    """`args` are those that Triton passes to `initialize`."""
    return {key: value["string_value"] for key, value in json.loads(args["model_config"])["parameters"].items()}


@dataclass(frozen=True)
class Settings:
    weights: Weights
    side_step: int
    lanes: int  # calls to one network that may be under way at once
    in_process: frozenset[str]  # graphs that the spotter runs itself
    device: str  # PyTorch's name for where feature maps stay; empty if they are plain arrays
    on_device: frozenset[str]  # which of "unbend" and "decode" run there too

    @classmethod
    def of_model(cls, args: dict[str, str]) -> Settings:
        given = parameters_of(args)
        return cls(
            Weights.open(Path(args["model_repository"], given["weights"])),
            int(given.get("side_step", 32)),
            int(given.get("lanes", 1)),
            frozenset(given.get("in_process", "").split()),
            given.get("device", ""),
            frozenset(given.get("on_device", "").split()),
        )

    def local_networks(self) -> Networks:
        """For what this process runs itself."""
        if not self.device:
            return OnnxNetworks(self.weights)
        from signspot.serving.device.networks import DeviceNetworks  # imports torch, which only a GPU deployment has

        return DeviceNetworks(self.weights, self.device)
