"""The one interface through which the steps call their networks, in the process or in Triton.

| Network        | Inputs                                       | Outputs                                              |
|----------------|----------------------------------------------|------------------------------------------------------|
| trunk          | image uint8 (b, h, w, 3)                     | features (b, 96, h/8, w/8), scores (b, CANDIDATES),  |
|                |                                              | contours (b, CANDIDATES, 32, 2),                     |
|                |                                              | kernels uint8 (b, h/2, w/2)                          |
| sampler        | features (1, 96, r, c), contours (n, 32, 2)  | samples (n, 32, 192)                                 |
| stage1, stage2 | samples, contours                            | moved (n, 32, 2), verdicts (n, 2): word, upside down |
| sast           | features                                     | maps (1, 15, h/4, w/4)                               |
| recognizers    | crops uint8 (n, 48, width, 3)                | log_probs (n, steps, classes)                        |

Other tensors are float32. Sampling is a graph of its own so that contours of different photos can share a batch.
"""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

from signspot.networks.lanes import Lanes

# The steps keep within these limits, and TensorRT's profiles are built from them.
MAX_SIDE = 1536  # of the trunk's input, whose batch is 1 and whose sides are multiples of `side_step`
CANDIDATES = 1024
MAX_CONTOURS = 256
MAX_CROPS = 64
CROP_WIDTHS = (64, 96, 192, 384, 768)


class Recognizer(NamedTuple):
    ctc: bool  # otherwise step k gives letter k, and the blank ends the word
    widths: tuple[int, ...]
    max_letters: int
    first_stretch: float = 1.0  # the room to spare that it needs in a crop whose letters nobody has counted yet


RECOGNIZERS = {
    "svtr": Recognizer(ctc=True, widths=CROP_WIDTHS, max_letters=128),
    "abinet": Recognizer(ctc=False, widths=(64, 96, 192), max_letters=25, first_stretch=1.6),
    "spin": Recognizer(ctc=False, widths=(96, 192), max_letters=25),
}
EXTRA_DETECTORS: tuple[str, ...] = ("sast",)

OUTPUTS = {
    "trunk": ("features", "scores", "contours", "kernels"),
    "sampler": ("samples",),
    "stage1": ("moved", "verdicts"),
    "stage2": ("moved", "verdicts"),
    "sast": ("maps",),
    **dict.fromkeys(RECOGNIZERS, ("log_probs",)),
}

# The steps only pass these on to the next network, so an implementation may keep them on its device.
OPAQUE_OUTPUTS = frozenset({"features", "samples"})


class Networks(Protocol):
    side_step: int  # 32 wastes the fewest pixels; a coarser divisor of MAX_SIDE lets more photos share a batch
    lanes: Lanes  # for calls that may be under way at once

    def run(self, name: str, **inputs: Any) -> dict[str, Any]:
        """Outputs by name: numpy arrays, apart from `OPAQUE_OUTPUTS`. Never called with an empty batch."""
