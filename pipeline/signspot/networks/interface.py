"""The one interface through which the steps call their networks, in the process or in Triton.

| Network        | Inputs                                       | Outputs                                              |
|----------------|----------------------------------------------|------------------------------------------------------|
| trunk          | image uint8 (b, h, w, 3)                     | features (b, 96, h/8, w/8), scores (b, CANDIDATES),  |
|                |                                              | contours (b, CANDIDATES, 32, 2),                     |
|                |                                              | kernels uint8 (b, h/2, w/2)                          |
| sampler        | features (1, 96, r, c), contours (n, 32, 2)  | samples (n, 32, 192)                                 |
| stage1, stage2 | samples, contours                            | moved (n, 32, 2), verdicts (n, 2): word, upside down |
| sast           | features (1, 96, r, c)                       | maps (1, 15, h/4, w/4)                               |
| recognizers    | crops uint8 (n, 48, width, 3)                | log_probs (n, steps, classes)                        |

Other tensors are float32. Sampling is apart from the stages so that contours of different sheets can share a call.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

Tensors = dict[str, Any]

# The steps keep within these limits, and TensorRT's profiles are built from them.
MAX_SIDE = 1536  # of the trunk's input, whose sides are multiples of `side_step`
MAX_SHEETS = 8
CANDIDATES = 1024
MAX_CONTOURS = 1024
MAX_CROPS = 256

# The steps only slice these and pass them on, so an implementation may keep them on its device.
OPAQUE_OUTPUTS = frozenset({"features", "samples"})


class Networks(Protocol):
    """A row's outputs must not depend on the other rows of its call."""

    side_step: int  # 32 wastes the fewest pixels; a coarser divisor of MAX_SIDE lets more sheets share a call

    def run_all(self, name: str, feeds: Sequence[Tensors]) -> list[Tensors]:
        """The outputs for each feed: numpy arrays, apart from `OPAQUE_OUTPUTS`. No feed is empty; there may be none.

        These are all of a step's calls to one network, one for each shape, so they may be under way at once.
        """

    def sample(self, features: Sequence[Any], sheets: np.ndarray, contours: np.ndarray) -> Any:
        """The samples under `contours`. `sheets` (n,) ascends, and counts through the rows of all the `features`."""


def parts(rows: np.ndarray, most: int) -> list[np.ndarray]:
    """As few calls as a limit allows."""
    return [rows[start : start + most] for start in range(0, len(rows), most)]
