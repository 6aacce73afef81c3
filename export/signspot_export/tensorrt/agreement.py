"""Decides whether an engine's outputs agree with ONNX Runtime's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from signspot.networks.onnx_networks import OnnxNetworks
from signspot_client import SignspotError
from signspot_export.quantise import Feed

SURE_CENTRE = 0.3


class Tolerance(NamedTuple):
    pixels: float  # mean distance between the same points of contours
    share: float  # of the root mean square, for every other output


TOLERANCES = {"fp16": Tolerance(pixels=0.25, share=0.03), "int8": Tolerance(pixels=2.0, share=0.3)}


def check_finite(name: str, outputs: Feed) -> None:
    for key, tensor in outputs.items():
        if not np.isfinite(tensor).all():
            raise SignspotError(f"the engine for {name} is refused: its {key} hold NaN or infinity")


def check_agreement(
    name: str, engine: Callable[[Feed], Feed], reference: OnnxNetworks, feeds: list[Feed], limit: Tolerance
) -> dict[str, float]:
    """Returns each output's difference, averaged over the feeds."""
    differences: dict[str, float] = defaultdict(float)
    for feed in feeds:
        given, wanted = engine(feed), reference.run(name, **feed)
        check_finite(name, given)
        for key in wanted:
            if given[key].shape != wanted[key].shape:
                raise SignspotError(f"the engine for {name} is refused: its {key} have the shape {given[key].shape}")
            differences[key] += _difference(key, given, wanted) / len(feeds)
    for key, difference in differences.items():
        allowed = limit.pixels if key in ("contours", "moved") else limit.share
        if not difference <= allowed:
            raise SignspotError(
                f"the engine for {name} is refused: its {key} differ from ONNX Runtime's by {difference:.3g}, "
                f"and {allowed} is allowed"
            )
    return differences


def _difference(key: str, given: Feed, wanted: Feed) -> float:
    ours, theirs = given[key].astype(np.float64), wanted[key].astype(np.float64)
    if key == "moved":
        return float(np.linalg.norm(ours - theirs, axis=-1).mean())
    if key == "contours":
        # Near ties change places in the top K, so each sure contour is compared with the nearest.
        distances = [
            np.linalg.norm(ours[photo] - theirs[photo, rank], axis=-1).mean(-1).min()
            for photo, rank in np.argwhere(wanted["scores"] > SURE_CENTRE)
        ]
        return float(np.median(distances)) if distances else 0.0
    if key == "log_probs":
        ours, theirs = np.exp(ours), np.exp(theirs)
    # Measured against one sure score or pixel at the least, or a blank picture would allow no rounding at all.
    floor = 255 if given[key].dtype == np.uint8 else 1
    return float(np.linalg.norm(ours - theirs) / max(float(np.linalg.norm(theirs)), floor))
