"""Chains words that follow one another, whichever way they run. The limits are in word heights."""

from __future__ import annotations

import numpy as np

from signspot.layout.spines import Spines, unit

MAX_SPACE = 1.1  # between the words of an ordinary line
MAX_OVERLAP = 0.8
MAX_STEP = 0.45  # up or down, from one word to the next
MAX_HEIGHT_RATIO = 2.2  # "an" is half as tall as "ngắn"
MIN_BEND_COSINE = 0.5


def chain(pictures: np.ndarray, contours: np.ndarray, max_space: float = MAX_SPACE) -> tuple[np.ndarray, np.ndarray]:
    """Which contours (n, 32, 2) follow one another in lines. `pictures` says whose each is.

    Returns their indices line after line, and the position among those at which each line starts. A picture's lines
    come together, though not in reading order.
    """
    words = Spines(contours)
    before, _ = predecessors(words, words.neighbours(pictures, max_space), max_space)
    return in_chains(pictures, before)


def predecessors(words: Spines, pairs: np.ndarray, max_space: float) -> tuple[np.ndarray, np.ndarray]:
    """For each word, the one before it and the space between them; -1 and infinity if it starts a chain."""
    first, second = pairs
    ahead = ((words.knots[second, 1] - words.knots[first, 2]) / words.end_direction[first]).real > 0
    first, second = first[ahead], second[ahead]
    out, into = words.end_direction[first], words.start_direction[second]
    taller = np.maximum(words.height[first], words.height[second])
    ratio = taller / np.minimum(words.height[first], words.height[second])
    gap = (words.start[second] - words.end[first]) / unit(out + into) / taller
    bend = (into / out).real
    possible = np.flatnonzero(
        (gap.real > -MAX_OVERLAP)
        & (gap.real < max_space)
        & (abs(gap.imag) < MAX_STEP)
        & (ratio < MAX_HEIGHT_RATIO)
        & (bend > MIN_BEND_COSINE)
    )
    cost = abs(gap.real) + 2 * abs(gap.imag) + (ratio - 1) / 2 + (1 - bend)
    ranked = possible[np.argsort(cost[possible], kind="stable")]
    links = ranked[_one_each(first[ranked].tolist(), second[ranked].tolist(), len(words))]
    before, spaces = np.full(len(words), -1), np.full(len(words), np.inf)
    before[second[links]], spaces[second[links]] = first[links], gap.real[links]
    return before, spaces


def in_chains(pictures: np.ndarray, before: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What `chain` returns, from each word's predecessor."""
    heads, places = roots(before)
    order = np.lexsort((places, heads, pictures))
    return order, np.flatnonzero(places[order] == 0)


def roots(parents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where following `parents` from each element ends, at one whose parent is -1, and after how many steps."""
    steps = (parents >= 0).astype(int)
    reached = np.where(parents >= 0, parents, np.arange(len(parents)))
    while (further := steps[reached]).any():
        steps, reached = steps + further, reached[reached]
    return reached, steps


def _one_each(firsts: list[int], seconds: list[int], count: int) -> list[int]:
    """Takes each link that leaves its words with one neighbour a side. A ring of words is parted at its last link."""
    leads, follows = [False] * count, [False] * count
    other_end = list(range(count))  # of the chain that a word starts or ends
    taken = []
    for link, (first, second) in enumerate(zip(firsts, seconds, strict=True)):
        if not leads[first] and not follows[second] and other_end[first] != second:
            leads[first] = follows[second] = True
            start, end = other_end[first], other_end[second]
            other_end[start], other_end[end] = end, start
            taken.append(link)
    return taken
