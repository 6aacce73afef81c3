"""Collects what each graph really sees, by running the pipeline on a few images."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from signspot.geometry.pictures import HostPictures
from signspot.images import decode_pages
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights
from signspot.spotting.spotter import Spotter
from signspot_client import Options
from signspot_client.sources import load_bytes
from signspot_export.quantise import Feed

T = TypeVar("T")

MAX_FEEDS = 24
CROPS_A_FEED = 16  # ranges are averaged over feeds, so each must hold enough crops to show the extremes


class _Recorder(OnnxNetworks):
    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        self.feeds: dict[str, list[Feed]] = defaultdict(list)

    def run(self, name: str, **inputs: Any) -> dict[str, Any]:
        self.feeds[name].append(inputs)
        return super().run(name, **inputs)


def record_feeds(weights: Weights, images: list[Path], crops: bool) -> dict[str, list[Feed]]:
    recorder = _Recorder(weights)
    never_sure = replace(weights, thresholds=replace(weights.thresholds, sure_reading=2))
    spotter = Spotter(recorder, never_sure)
    options = Options(crops=crops, detectors=weights.detectors, recognizers=weights.recognizers, early_stop=False)
    for path in _spread(images, MAX_FEEDS * CROPS_A_FEED if crops else MAX_FEEDS):
        spotter.spot(HostPictures([next(decode_pages(load_bytes(path)))]), options)
    return {
        name: _spread(_regroup(feeds) if "crops" in feeds[0] else feeds, MAX_FEEDS)
        for name, feeds in recorder.feeds.items()
    }


def _regroup(feeds: list[Feed]) -> list[Feed]:
    by_width: dict[int, list[np.ndarray]] = defaultdict(list)
    for feed in feeds:
        by_width[feed["crops"].shape[2]].extend(feed["crops"])
    return [
        {"crops": batch}
        for crops in by_width.values()
        for batch in np.array_split(np.stack(crops), max(len(crops) // CROPS_A_FEED, 1))
    ]


def _spread(items: list[T], count: int) -> list[T]:
    return items[:: max(len(items) // count, 1)][:count]
