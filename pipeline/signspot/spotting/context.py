"""What the outlines around an outline say about it."""

from __future__ import annotations

import numpy as np
from rapidfuzz.fuzz import partial_ratio

from signspot.geometry.contours import bounds, directions, heights, midline
from signspot.geometry.overlaps import Overlaps, areas, holds, touching
from signspot.geometry.table import Table
from signspot.recognition.lexicon import Lexicon, key_of

NESTED = 0.6
READS_AS_PART = 85  # percent alike: a letter that the outline cuts is often misread
NEXT_WORD = 0.8  # how far past a word's end its neighbour is sought, in heights
SAME_WAY = 0.5  # the cosine between two words of a line
FOREIGN_WORD, FOREIGN_PICTURE = 0.5, 0.3  # shares in which a line reader sees no letter of the alphabet


def wholes_and_fragments(words: Table, overlaps: Overlaps, lexicon: Lexicon) -> tuple[np.ndarray, np.ndarray]:
    """Where one outline lies inside another and reads as a part of it, one of them is wrong.

    Returns which are probably several words in one, and which are probably a piece of a word.
    """
    several, fragment = np.zeros(len(words)), np.zeros(len(words))
    first, second, *_ = overlaps.where(overlaps.cover > NESTED)
    smaller = areas(words.contour[first]) < areas(words.contour[second])
    texts = words.options[:, 0]
    for part, whole in np.where(smaller, [first, second], [second, first]).T.tolist():
        inner, outer = key_of(texts[part]), key_of(texts[whole])
        if len(inner) >= len(outer) or partial_ratio(inner, outer) < READS_AS_PART:
            continue
        pieces = inner, outer.replace(inner, "", 1).strip()
        in_one = words.stack[whole] is not None or lexicon.zipf(outer)  # a stack is made of such pieces
        if " " in outer or (not in_one and lexicon.traits(pieces).plausible.all()):
            several[whole] = 1
        else:
            fragment[part] = max(fragment[part], words.likelihood[whole] ** (3 / max(len(outer), 3)))
    return several, fragment


def line_support(words: Table) -> np.ndarray:
    """How good the best word is that comes just before or after each, runs the same way and is about as high."""
    tall, middles, ahead = heights(words.contour), midline(words.contour), directions(words.contour)
    reach = tall[:, None] * NEXT_WORD
    pairs = touching(words.picture, bounds(words.contour) + reach * [-0.5, -0.2, 0.5, 0.2])
    own, other = np.concatenate(pairs), np.concatenate(pairs[::-1])
    alike = (tall[own] < 1.6 * tall[other]) & (tall[other] < 2.2 * tall[own])
    alike &= (ahead[own] * ahead[other]).sum(1) > SAME_WAY
    own, other = own[alike], other[alike]
    probes = (middles[:, 0] - ahead * reach, middles[:, -1] + ahead * reach, middles[:, 7])
    before, after, over = holds(words.contour[np.tile(other, 3)], np.concatenate([p[own] for p in probes])).reshape(
        3, -1
    )
    support, beside = np.zeros(len(words)), (before | after) & ~over
    np.maximum.at(support, own[beside], (words.score * words.likelihood)[other[beside]])
    return support


def seem_foreign(words: Table) -> np.ndarray:
    """Alone, or turned over, a mirrored or Cyrillic word can pass for a Latin one. On its line it seldom does."""
    around = np.bincount(words.picture, words.foreign)[words.picture] / np.bincount(words.picture)[words.picture]
    return (words.foreign > FOREIGN_WORD) | ((around > FOREIGN_PICTURE) & (words.parted == 0))
