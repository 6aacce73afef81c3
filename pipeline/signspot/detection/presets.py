"""How hard the pipeline looks: `--preset`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    first_pixels: int  # the first pass sees the photo at about this size...
    first_zoom: float  # ...but enlarged by no more than this
    coarsest: float  # a huge photo is also swept at this scale, or small signs would leave no trace
    small_word: float  # a word lower than this, in the pixels of the pass that saw it, is looked at again
    max_zoom: float  # past this, enlarging shows nothing new
    caution: float  # scales the thresholds above which a contour or a reading is too sure for the next network


PRESETS = {
    "fast": Preset(200_000, 1.2, 0.2, 12, 2, 0.6),
    "balanced": Preset(300_000, 1.5, 0.3, 14, 2.2, 1),
    "accurate": Preset(600_000, 2, 0.45, 20, 3, 1.08),
}
