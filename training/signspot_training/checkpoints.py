"""A model's float weights in one file, with what it takes to construct it."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from signspot_training.networks import Abinet, Detector, LineReader, Sast, Spin, Svtr

MODELS: dict[str, type[nn.Module]] = {
    "detector": Detector,
    "line": LineReader,
    "svtr": Svtr,
    "abinet": Abinet,
    "spin": Spin,
    "sast": Sast,
}


def save_checkpoint(model: nn.Module, config: dict[str, Any], path: Path) -> None:
    """Matrices go in 16 bits; vectors in 32, since batch-norm variances can overflow 16."""
    tensors = {key: (t.half() if t.ndim > 1 else t).contiguous().cpu() for key, t in model.state_dict().items()}
    save_file(tensors, path, {"format_version": "1", "config": json.dumps(config)})


def load_checkpoint(path: Path) -> tuple[nn.Module, dict[str, Any]]:
    """The file is named after its model. Also returns the constructor's options."""
    with safe_open(path, "pt") as file:
        config = json.loads((file.metadata() or {}).get("config", "{}"))
    model = MODELS[path.stem](**config)
    model.load_state_dict(load_file(path))
    return model.eval(), config
