"""A weights folder: ONNX graphs and the manifest that says how to use them."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from signspot.networks.interface import EXTRA_DETECTORS, RECOGNIZERS
from signspot_client.errors import BadOptionError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parents[1] / "shipped"


@dataclass(frozen=True)
class Thresholds:
    candidate: float  # a centre score below this starts no contour
    sure_word: float  # a re-score above this stops early...
    sure_background: float  # ...as does one below this
    worth_reading: float  # an outline that scores less is not read
    word: float  # an outline that is less likely to mark one word is dropped...
    legible: float  # ...as is a word whose confidence is below this
    sure_reading: float  # a reading this likely is not shown to the next recognizer


@dataclass(frozen=True)
class Weights:
    folder: Path
    models: dict[str, dict[str, Any]]  # each PyTorch model's constructor options
    graphs: dict[str, list[str]]  # the graphs made from each model
    judges: dict[str, dict[str, float]]  # coefficients for `signspot.spotting.judge`
    alphabet: str
    thresholds: Thresholds
    whole_lines: bool = False  # the detector outlines lines, which are then not split into words

    @classmethod
    def open(cls, folder: str | os.PathLike[str] | None = None) -> Weights:
        folder = SHIPPED if folder is None else Path(folder)
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if (version := manifest["format_version"]) != FORMAT_VERSION:
                raise BadOptionError(f"{folder} has weights format {version}; this signspot reads {FORMAT_VERSION}")
            parts = {key: manifest[key] for key in ("models", "graphs", "judges", "alphabet")}
            parts["whole_lines"] = manifest.get("whole_lines", False)
            weights = cls(folder, thresholds=Thresholds(**manifest["thresholds"]), **parts)
        except (OSError, json.JSONDecodeError, KeyError, TypeError) as error:
            raise BadOptionError(f"{folder} is not a weights folder: {MANIFEST}: {error}") from error
        if missing := [name for name in weights.graph_names if not weights.graph_path(name).is_file()]:
            raise BadOptionError(f"{folder} lacks the graphs {', '.join(missing)}")
        return weights

    def save_manifest(self) -> None:
        manifest = {"format_version": FORMAT_VERSION, **asdict(self)}
        del manifest["folder"]
        (self.folder / MANIFEST).write_text(json.dumps(manifest, ensure_ascii=False, indent=2) + "\n", "utf-8")

    @property
    def graph_names(self) -> list[str]:
        return [name for names in self.graphs.values() for name in names]

    @property
    def detectors(self) -> tuple[str, ...]:
        """CT-Net and DB++ live in the trunk's graph; any other detector has a graph of its own name."""
        return ("ctnet", "db", *(name for name in self.graph_names if name in EXTRA_DETECTORS))

    @property
    def recognizers(self) -> tuple[str, ...]:
        return tuple(name for name in self.graph_names if name in RECOGNIZERS)

    def graph_path(self, name: str) -> Path:
        return self.folder / f"{name}.onnx"

    def remainder_path(self, model: str) -> Path:
        """What training needs of `model` beyond the matrices in its graphs."""
        return self.folder / f"{model}.remainder.safetensors"
