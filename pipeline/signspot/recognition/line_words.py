"""Reads strips with a recognizer of whole lines, and parts them into words at their spaces."""

from __future__ import annotations

import numpy as np

from signspot.geometry.contours import aspects, padded, sections
from signspot.geometry.overlaps import ranks
from signspot.geometry.pictures import Pictures
from signspot.geometry.rails import CROP_HEIGHT, rails_of
from signspot.geometry.strips import MARGIN
from signspot.geometry.table import Table
from signspot.networks.interface import MAX_CROPS, parts
from signspot.recognition.alphabet import BLANK
from signspot.recognition.cascade import Cascade
from signspot.recognition.decoding import IMPOSSIBLE, Decoding, as_opinions
from signspot.recognition.opinions import unread, with_opinions

SQUEEZE = 0.95  # a strip's width beside its natural one, before it is rounded to one that the network takes
LETTER_STEPS = 3  # that a word's opinion keeps on either side of its outer letters
# In the strip's heights.
LETTER_REACH = 0.12, 0.4  # from the middle of a word's outer letter to its end
NEAR_THE_END = 0.6  # a word with a letter this near to its strip's end may go on past it


def read_strips(cascade: Cascade, index: int, pictures: Pictures, strips: Table) -> Table:
    """A row for each word, like its strip's row, with the opinion of recognizer `index` and its `inner` contour."""
    recognizer = cascade.recognizers[index]
    shapes, widths = aspects(strips.contour), np.array(recognizer.widths)
    chosen = widths[np.sqrt(widths[1:] * widths[:-1]).searchsorted(shapes * CROP_HEIGHT * SQUEEZE)]
    calls = [(w, part) for w in recognizer.widths[::-1] for part in parts(np.flatnonzero(chosen == w), MAX_CROPS // 4)]
    feeds = [{"crops": pictures.unbend(strips.picture[part], rails_of(strips.contour[part], w))} for w, part in calls]
    answers = cascade.networks.run_all(recognizer.graph, feeds)
    cascade.counts.update(strips=len(strips))

    found = [_words(answer["log_probs"], recognizer.decoding) for answer in answers]
    rows = np.concatenate([part[own] for (_, part), (own, *_) in zip(calls, found, strict=True)])
    firsts, lasts, counts, parted, opinions = (np.concatenate(column) for column in list(zip(*found, strict=True))[1:])
    order = np.lexsort((firsts, rows))
    rows, firsts, lasts, counts = rows[order], firsts[order], lasts[order], counts[order]

    height, bands = (
        1 / shapes[rows],
        padded(strips.contour, (1 / MARGIN - 1) / 2)[rows],
    )  # a share of the strip's length
    pitch = np.where(counts > 1, (lasts - firsts) / (counts - 1).clip(1), height / 2)
    reach = (0.6 * pitch).clip(*(limit * height for limit in LETTER_REACH))
    words = strips[rows].with_columns(
        contour=sections(bands, firsts - reach, lasts + reach),
        inner=sections(bands, firsts, lasts)[:, [[0, 31], [15, 16]]].mean(2),
        cut=np.minimum(firsts, 1 - lasts) < NEAR_THE_END * height,
        parted=parted[order],
    )
    return with_opinions(
        cascade.recognizers, unread(cascade.recognizers, words), np.arange(len(words)), index, opinions[order]
    )


def _words(log_probs: np.ndarray, decoding: Decoding) -> tuple[np.ndarray, ...]:
    """Each word's strip; where its first and last letters lie, as shares of the strip; how many it has; how sure the
    spaces around it are; and the steps that spell it."""
    paths, steps, space = log_probs.argmax(2), log_probs.shape[1], decoding.space
    strips, at = np.nonzero((paths != BLANK) & (paths != space))
    # A space may be written at any step of a gap, and be the likeliest class at none. So the whole gap is weighed.
    no_space = np.log1p(-np.exp(log_probs[..., space], dtype=float).clip(max=1 - 1e-6)).cumsum(1)[strips, at]
    spaced = np.where(np.diff(strips, prepend=-1) != 0, 1, -np.expm1(np.diff(no_space, prepend=0).clip(max=0)))
    starts = np.flatnonzero(spaced > 0.5)
    new_letter = (at == 0) | (paths[strips, at] != paths[strips, at - 1])
    counts = np.add.reduceat(new_letter, starts, dtype=int)
    strips, firsts, lasts = strips[starts], at[starts], np.maximum.reduceat(at, starts)

    follows = np.diff(strips, prepend=-1) == 0
    followed = np.roll(follows, -1)
    lows = np.maximum(firsts - LETTER_STEPS, np.where(follows, (np.roll(lasts, 1) + firsts) // 2 + 1, 0))
    highs = np.minimum(lasts + LETTER_STEPS, np.where(followed, (np.roll(firsts, -1) + lasts) // 2, steps - 1)) + 1

    word = np.repeat(np.arange(len(starts)), highs - lows)
    at = lows[word] + ranks(word)
    needed = decoding.needed_steps(log_probs)[strips[word], at]
    word, at = word[needed], at[needed]
    own, outside = log_probs[strips[word], at], np.flatnonzero((at < firsts[word]) | (at > lasts[word]))
    # Outside its letters, a space is as good as a blank.
    own[outside, BLANK], own[outside, space] = np.logaddexp(own[outside, BLANK], own[outside, space]), IMPOSSIBLE
    opinions = as_opinions(own, np.bincount(word, minlength=len(starts)))
    return (
        strips,
        (firsts + 0.5) / steps,
        (lasts + 0.5) / steps,
        counts,
        np.minimum(spaced[starts], np.roll(spaced[starts], -1)),
        opinions,
    )
