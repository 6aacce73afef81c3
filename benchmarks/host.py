"""What the steps between the networks cost, beside decoding the same photos in Pillow. All is CPU time, on one core.

python benchmarks/host.py PHOTO...
"""

from __future__ import annotations

import argparse
import io
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
from PIL import Image

from signspot.images import open_pages
from signspot.networks.interface import Tensors
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights
from signspot.spotting.batching import batch_length, decode_on_host
from signspot.spotting.spotter import Spotter
from signspot_client import Options

Outcome = TypeVar("Outcome")


class Clocked(OnnxNetworks):
    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        self.spent: Counter[str] = Counter()
        self.calls = 0

    def timed(self, name: str, work: Callable[..., Outcome], *arguments: Any) -> Outcome:
        started = time.thread_time_ns()
        outcome = work(*arguments)
        self.spent[name] += time.thread_time_ns() - started
        return outcome

    def run_all(self, name: str, feeds: Sequence[Tensors]) -> list[Tensors]:
        self.calls += len(feeds)
        return self.timed(name, super().run_all, name, feeds)

    def sample(self, *arguments: Any) -> np.ndarray:
        return self.timed("sampler", super().sample, *arguments)


def measure(networks: Clocked, weights: Weights, photos: list[bytes], alone: bool) -> None:
    networks.spent.clear()
    networks.calls, spotter, waiting = 0, Spotter(networks, weights), [(data, open_pages(data)[0]) for data in photos]
    while waiting:
        count = 1 if alone else batch_length(page.pixels for _, page in waiting)
        batch, waiting = waiting[:count], waiting[count:]
        for data, _ in batch:
            networks.timed("Pillow", Image.open(io.BytesIO(data)).load)
        pictures, _ = networks.timed("decoding", decode_on_host, [page for _, page in batch])
        networks.timed("steps", spotter.spot, pictures, Options())
    ms = {name: spent / len(photos) / 1e6 for name, spent in networks.spent.items()}
    ms["steps"] -= sum(ms.get(name, 0) for name in weights.graph_names)
    print(f"{'alone' if alone else 'in batches'}: {ms['steps'] / ms['Pillow']:.2f} times Pillow's decoding", end=", ")
    print(
        f"{networks.calls / len(photos):.1f} calls; ms a photo:", *(f"{name} {each:.1f}" for name, each in ms.items())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--weights")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    weights, photos = Weights.open(args.weights), [path.read_bytes() for path in args.photos]
    networks = Clocked(weights)
    Spotter(networks, weights).spot(decode_on_host(open_pages(photos[0]))[0], Options())  # loads the graphs
    for alone in (False, True):
        measure(networks, weights, photos, alone)


if __name__ == "__main__":
    main()
