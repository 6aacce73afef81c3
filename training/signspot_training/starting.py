"""The networks that training or labelling starts from."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from signspot.networks.weights import MANIFEST, SHIPPED, Weights
from signspot_training.checkpoints import MODELS, load_checkpoint, save_checkpoint
from signspot_training.shipped import load_model


def load_networks(folder: Path = SHIPPED) -> dict[str, Any]:
    """All that a weights folder, or a folder of checkpoints, holds."""
    if (folder / MANIFEST).is_file():
        weights = Weights.open(folder)
        return {name: load_model(weights, name) for name in weights.models}
    paths = [path for name in MODELS if (path := folder / f"{name}.safetensors").is_file()]
    if not paths:
        raise ValueError(f"{folder} is neither a weights folder nor a folder of checkpoints")
    return {path.stem: load_checkpoint(path)[0] for path in paths}


def save_network(name: str, network: Any, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_checkpoint(network, network.options, folder / f"{name}.safetensors")
