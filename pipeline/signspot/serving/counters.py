"""The pipeline's own Prometheus counters, which Triton serves beside its own."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Mapping
from typing import Any

INTERVAL = 0.5
COUNTERS = {
    "bad_images": "Inputs that could not be decoded",
    "contours": "Contours given to the first stage",
    "stopped_early": "Contours that skipped the second stage",
    "crops": "Crops given to the first recognizer",
    "second_opinions": "Crops given to a later recognizer",
    "host_seconds": "CPU time in the spotter, apart from its calls to networks",
    "network_seconds": "Time that the spotter waited for networks",
    "network_calls": "Calls to the networks' models",
    "batches": "Batches of pictures read",
    "device_decodes": "JPEGs decoded on the device",
    "device_decode_failures": "JPEGs that the device failed to decode, and that went to the host",
    "pages": "Images and pages read",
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
        self._unsent: Counter[str] = Counter()
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._sender = threading.Thread(target=self._send_regularly, daemon=True)
        self._sender.start()

    def add(self, amounts: Mapping[str, float]) -> None:
        with self._lock:
            self._unsent.update(amounts)

    def close(self) -> None:
        self._closed.set()
        self._sender.join()

    def _send_regularly(self) -> None:
        """Each increment is a round trip to Triton's process, so no request waits for one."""
        while not self._closed.wait(INTERVAL):
            with self._lock:
                amounts, self._unsent = self._unsent, Counter()
            for key, counter in self._counters.items():
                if amounts[key]:
                    counter.increment(amounts[key])
