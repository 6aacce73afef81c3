"""A weights folder: ONNX graphs and the manifest that says how to use them."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from signspot_client.errors import BadOptionError

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parents[1] / "shipped"


@dataclass(frozen=True)
class Thresholds:
    """On the networks' and the judges' scores, in the order of the steps."""

    hint: float  # a centre score below this is nothing...
    candidate: float  # ...and below this only a hint of where to look closer
    sure_word: float  # a re-score above this stops early...
    sure_background: float  # ...as does one below this
    sure_outline: float  # an outline that scores more steers the closer looks
    worth_merging: float  # an outline that scores less has no say at all...
    worth_reading: float  # ...and a merged one that scores less is not read
    sure_on_line: float  # a word that its line reads this surely is shown to no other recognizer
    maybe_turned: float  # the stages' belief that a word is upside down, above which that is tried
    reads_well: float  # a reading this likely is tried in no other pose...
    crop_reads_well: float  # ...nor is a word crop that reads this well as it is framed
    picture_reads_well: float  # a picture whose words make less sense than this may be turned
    worth_second_opinion: float  # an outline that is less likely to mark one word gets only one reading
    sure_reading: float  # a reading this likely is not shown to the next recognizer
    word: float  # an outline that is less likely to mark one word is dropped...
    legible: float  # ...as is a word whose confidence is below this


@dataclass(frozen=True)
class Member:
    """What `--detectors` or `--recognizers` may name, if the folder has its graph."""

    role: str  # "detector" or "recognizer"
    kind: str  # chooses its class
    graph: str
    settings: dict[str, Any]  # for that class


@dataclass(frozen=True)
class Weights:
    folder: Path
    models: dict[str, dict[str, Any]]  # each PyTorch model's constructor options
    graphs: dict[str, list[str]]  # the graphs made from each model
    members: dict[str, Member]
    judges: dict[str, dict[str, float]]  # coefficients, by the name of the evidence that each weighs
    alphabet: str
    thresholds: Thresholds
    whole_lines: bool  # the detector outlines lines, which are then not split into words

    @classmethod
    def open(cls, folder: str | os.PathLike[str] | None = None) -> Weights:
        folder = SHIPPED if folder is None else Path(folder)
        try:
            manifest = _manifest_of(folder)
            parts = {key: manifest[key] for key in ("models", "graphs", "judges", "alphabet", "whole_lines")}
            members = {name: Member(**entry) for name, entry in manifest["members"].items()}
            weights = cls(folder, members=members, thresholds=Thresholds(**manifest["thresholds"]), **parts)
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
        return self._names("detector")

    @property
    def recognizers(self) -> tuple[str, ...]:
        return self._names("recognizer")

    def graph_path(self, name: str) -> Path:
        return self.folder / f"{name}.onnx"

    def remainder_path(self, model: str) -> Path:
        """What training needs of `model` beyond the matrices in its graphs."""
        return self.folder / f"{model}.remainder.safetensors"

    def _names(self, role: str) -> tuple[str, ...]:
        return tuple(
            name for name, each in self.members.items() if each.role == role and each.graph in self.graph_names
        )


def _manifest_of(folder: Path) -> dict[str, Any]:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if (version := manifest["format_version"]) == 1:
        # Format 1 left the members, and some thresholds and judges, to the code. The shipped ones stand in.
        shipped = _manifest_of(SHIPPED)
        return shipped | manifest | {key: shipped[key] | manifest[key] for key in ("thresholds", "judges")}
    if version != FORMAT_VERSION:
        raise BadOptionError(f"{folder} has weights format {version}; this signspot reads up to {FORMAT_VERSION}")
    return manifest
