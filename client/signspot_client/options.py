"""What a caller may choose for each request, embedded and served alike."""

from __future__ import annotations

from dataclasses import dataclass

FUSION_RULES = ("reading", "paper")


@dataclass(frozen=True, slots=True)
class Options:
    """The pipeline checks the names, since its weights folder decides which members exist."""

    crops: bool = False  # each image is one word
    detectors: tuple[str, ...] = ("ctnet", "db")
    recognizers: tuple[str, ...] = ("line", "svtr", "abinet")  # later ones are asked where earlier ones are unsure
    fusion: str = "reading"
    early_stop: bool = True
    preset: str = "balanced"
    vocabulary: tuple[str, ...] = ()  # the caller's own words, preferred in near ties
    region: tuple[int, ...] = ()  # left, top, right and bottom of the only part to read, in each page's pixels
    letters: str = ""  # the only characters to write
