"""The pipeline's own Prometheus counters, which Triton serves beside its own."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

COUNTERS = {
    "pages": "Images and pages read",
    "bad_images": "Inputs that could not be decoded",
    "contours": "Contours given to the first stage",
    "stopped_early": "Contours that skipped the second stage",
    "crops": "Crops given to the first recognizer",
    "second_opinions": "Crops given to a later recognizer",
    "host_seconds": "Time in the spotter apart from its calls to networks",
    "network_seconds": "Time that the spotter waited for networks",
}


class Metrics:
    def __init__(self, triton: Any) -> None:
        family = triton.MetricFamily
        # A counter lives only as long as its family.
        self._families = {
            key: family(name=f"signspot_{key}_total", description=text, kind=family.COUNTER)
            for key, text in COUNTERS.items()
        }
        self._counters = {key: each.Metric(labels={}) for key, each in self._families.items()}

    def add(self, amounts: Mapping[str, float]) -> None:
        for key, counter in self._counters.items():
            if amounts.get(key):
                counter.increment(amounts[key])
