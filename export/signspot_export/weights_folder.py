"""Writes a weights folder: what `--weights` takes."""

from __future__ import annotations

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import onnx
from safetensors.torch import save
from torch import Tensor, nn

from signspot.networks.weights import Weights
from signspot_client import BadOptionError
from signspot_export.calibration import record_feeds
from signspot_export.graphs import graphs_of
from signspot_export.quantise import quantise
from signspot_export.store_once import name_matrices, remainder
from signspot_export.to_onnx import OPSET, OPSET_WITH_ATTENTION, to_onnx

Models = dict[str, tuple[nn.Module, dict[str, Any]]]  # each with its constructor's options


def write_weights(models: Models, base: Weights, out: Path, calibration: list[Path], crops: bool = False) -> Weights:
    """`base` with `models` replaced. Their graphs are quantised on `calibration`, or stay float if it is empty."""
    if out.exists() and any(out.iterdir()):
        raise BadOptionError(f"{out} is not empty")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(base.folder, scratch, dirs_exist_ok=True, copy_function=shutil.copyfile)
        weights = replace(base, folder=Path(scratch))
        for name, (model, config) in models.items():
            weights = _replace_model(weights, name, model, config, OPSET_WITH_ATTENTION if calibration else OPSET)
        if len({weights.models[name].get("letters") for name in weights.recognizers}) > 1:
            raise BadOptionError("the recognizers have different alphabets: export them together")
        if calibration:
            feeds = record_feeds(weights, calibration, crops)
            for graph in (graph for name in models for graph in weights.graphs[name]):
                if graph not in feeds:
                    raise BadOptionError(f"the calibration images never reach {graph}: give photos that hold text")
                quantise(weights.graph_path(graph), feeds[graph])
        weights.save_manifest()
        shutil.copytree(scratch, out, dirs_exist_ok=True)
    out.chmod(0o755)  # copytree carried over the private mode of the scratch folder
    return Weights.open(out)


def _replace_model(weights: Weights, name: str, model: nn.Module, config: dict[str, Any], opset: int) -> Weights:
    graphs, factors = graphs_of(name, model), dict[str, Tensor]()
    for graph in graphs:
        named, found = name_matrices(to_onnx(graph, opset), model)
        onnx.save(named, weights.graph_path(graph.name))
        factors |= found
    weights.remainder_path(name).write_bytes(save(remainder(model, factors)))
    return replace(
        weights,
        models=weights.models | {name: config},
        graphs=weights.graphs | {name: [graph.name for graph in graphs]},
        alphabet=config.get("letters", weights.alphabet),
    )
