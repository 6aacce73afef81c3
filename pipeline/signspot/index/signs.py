"""A page's signs, and the name on each."""

from __future__ import annotations

import math
from typing import NamedTuple

from signspot_client import Line, Page

LEGIBLE = 0.5  # below this confidence, a large line is likely a logo


class Sign(NamedTuple):
    """Positions in `Page.lines`."""

    lines: tuple[int, ...]
    name: int


def signs_of(page: Page) -> list[Sign]:
    """One for each block. Lines that are in none make one more."""
    groups = [block.lines for block in page.blocks]
    taken = {line for lines in groups for line in lines}
    groups.append(tuple(line for line in range(len(page.lines)) if line not in taken))
    return [Sign(lines, _name(lines, page)) for lines in groups if lines]


def _name(lines: tuple[int, ...], page: Page) -> int:
    return max(lines, key=lambda line: _prominence(page.lines[line], page)) if len(lines) > 1 else lines[0]


def _prominence(line: Line, page: Page) -> tuple[bool, bool, float]:
    """The tallest line wins, among those that are legible and are more letters than digits."""
    wordy = sum(map(str.isalpha, line.text)) > max(sum(map(str.isdigit, line.text)), 1)
    confidences = [page.words[word].confidence for word in line.words] or [line.confidence]
    top = line.polygon[: (len(line.polygon) + 1) // 2]
    height = sum(map(math.dist, top, reversed(line.polygon))) / len(top)
    return wordy, sum(confidences) >= LEGIBLE * len(confidences), round(height, 1)
