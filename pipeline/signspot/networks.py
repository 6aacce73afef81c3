"""The one interface through which the steps call their networks, in the process or in Triton.

| Network        | Inputs                                       | Outputs                                               |
|----------------|----------------------------------------------|-------------------------------------------------------|
| trunk          | image uint8 (b, h, w, 3)                     | features (b, 96, h/8, w/8), scores (b, CANDIDATES),   |
|                |                                              | contours (b, CANDIDATES, 32, 2),                      |
|                |                                              | kernels uint8 (b, h/2, w/2)                           |
| sampler        | features (1, 96, r, c), contours (n, 32, 2)  | samples (n, 32, 192)                                  |
| stage1, stage2 | samples, contours                            | moved (n, 32, 2), verdicts (n, 2): word, upside down  |
| svtr, abinet   | crops uint8 (n, 48, width, 3)                | log_probs (n, steps, classes)                         |

Other tensors are float32. Sampling is a graph of its own so that contours of different photos can share a batch.
"""

from __future__ import annotations

from typing import Any, Protocol

CANDIDATES = 1024

OUTPUTS = {
    "trunk": ("features", "scores", "contours", "kernels"),
    "sampler": ("samples",),
    "stage1": ("moved", "verdicts"),
    "stage2": ("moved", "verdicts"),
    "svtr": ("log_probs",),
    "abinet": ("log_probs",),
}

# The steps only pass these on to the next network, so an implementation may keep them on its device.
OPAQUE_OUTPUTS = frozenset({"features", "samples"})


class Networks(Protocol):
    def run(self, name: str, **inputs: Any) -> dict[str, Any]:
        """Outputs by name: numpy arrays, apart from `OPAQUE_OUTPUTS`. Never called with an empty batch."""
