"""From a recognizer's output to likely texts, and back: how likely is a given text? A class for each kind of output."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from signspot.geometry.overlaps import ranks
from signspot.recognition.alphabet import BLANK

DOUBT = np.log(0.02)  # a runner-up less likely than this suggests no other reading
SURE_BLANK = np.log(0.998)
MAX_CHANGES = 6
MAX_PAIRED_CHANGES = 4
IMPOSSIBLE = -60.0


@cache
def _code_tables(letters: str) -> tuple[np.ndarray, np.ndarray]:
    """Each class's code point, and each code point's class. numpy pads its strings with zeros, which are blanks."""
    points = np.array([0, *map(ord, letters)], np.uint32)
    classes = np.zeros(points.max() + 1, np.intp)
    classes[points] = np.arange(len(points))
    return points, classes


class Decoding:
    """Every method takes `log_probs` (words, steps, classes). A path (steps,) has a class for each step."""

    def __init__(self, letters: str) -> None:
        self._points, self._classes = _code_tables(letters)
        self.space = letters.find(" ") + 1

    def needed_steps(self, log_probs: np.ndarray) -> np.ndarray:
        """Which steps (words, steps) tell anything. Scoring is quicker without the others."""
        return np.ones(log_probs.shape[:2], bool)

    def best_texts(self, log_probs: np.ndarray) -> list[str]:
        return self._texts(log_probs.argmax(2))

    def suggestions(self, log_probs: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Words, and a text for each: their greedy readings, and those one or two changes from them."""
        paths = log_probs.argmax(2)
        words, steps, classes = np.unravel_index(np.flatnonzero(log_probs > DOUBT), log_probs.shape)
        order = np.lexsort((-log_probs[words, steps, classes], words))
        order = order[(classes != paths[words, steps])[order]]
        words, steps, classes = words[order], steps[order], classes[order, None]
        spans = self._spans(paths)[words]
        changed = spans == spans[np.arange(len(words)), steps, None]
        singles = np.where(changed, classes, paths[words])
        texts = self._texts(np.concatenate([paths, singles]))
        owners = np.concatenate([np.arange(len(paths)), words])
        new = firsts(owners, texts)[len(paths) :] - len(paths)
        places = ranks(words[new])
        # Two changes of a word are `gap` apart among the new ones.
        ends = [
            (gap, np.flatnonzero((places >= gap) & (places < MAX_PAIRED_CHANGES)))
            for gap in range(1, MAX_PAIRED_CHANGES)
        ]
        first, second = new[np.concatenate([at - gap for gap, at in ends])], new[np.concatenate([at for _, at in ends])]
        kept = np.concatenate([np.arange(len(paths)), new[places < MAX_CHANGES] + len(paths)])
        doubles = self._texts(np.where(changed[second], classes[second], singles[first]))
        return np.concatenate([owners[kept], words[first]]), [texts[at] for at in kept.tolist()] + doubles

    def log_likelihoods(
        self, log_probs: np.ndarray, words: np.ndarray, texts: Sequence[str] | np.ndarray
    ) -> np.ndarray:
        """Of each text, as a reading of its word."""
        strings = np.array(texts, str)
        letters = np.zeros((len(words), strings.itemsize // 4 + 1), np.intp)  # with a blank after the longest too
        letters[:, :-1] = self._classes[strings.view(np.uint32).reshape(len(words), -1)]
        return np.maximum(self._score(log_probs, words, letters, (letters != BLANK).sum(1)), IMPOSSIBLE)

    def _texts(self, paths: np.ndarray) -> list[str]:
        written = self._written(paths)
        points = np.zeros(paths.shape, np.uint32)
        points[np.arange(paths.shape[1]) < written.sum(1, keepdims=True)] = self._points[paths[written]]
        return points.view(f"U{paths.shape[1]}").ravel().tolist()

    def _written(self, paths: np.ndarray) -> np.ndarray:
        """Which steps of each path write their letter."""
        raise NotImplementedError

    def _spans(self, paths: np.ndarray) -> np.ndarray:
        """A number for each step, shared by the steps that must change together."""
        raise NotImplementedError

    def _score(self, log_probs: np.ndarray, words: np.ndarray, letters: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class Slots(Decoding):
    """Step k gives letter k, and the blank ends the word."""

    def _written(self, paths: np.ndarray) -> np.ndarray:
        return np.logical_and.accumulate(paths != BLANK, 1)

    def _spans(self, paths: np.ndarray) -> np.ndarray:
        return np.broadcast_to(np.arange(paths.shape[1]), paths.shape)

    def _score(self, log_probs: np.ndarray, words: np.ndarray, letters: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        steps = np.arange(min(letters.shape[1], log_probs.shape[1]))[:, None]
        scores = (log_probs[words, steps, letters.T[: len(steps)]] * (steps <= lengths)).cumsum(0, float)[-1]
        return np.where(lengths < log_probs.shape[1], scores, IMPOSSIBLE)


class Ctc(Decoding):
    """A letter may span several steps, and blanks lie anywhere."""

    def needed_steps(self, log_probs: np.ndarray) -> np.ndarray:
        """One of each run of sure blanks."""
        blank = log_probs[..., BLANK] > SURE_BLANK
        return ~blank | _differs(blank)

    def _written(self, paths: np.ndarray) -> np.ndarray:
        return (paths != BLANK) & _differs(paths)

    def _spans(self, paths: np.ndarray) -> np.ndarray:
        return ((paths == BLANK) | _differs(paths)).cumsum(1)

    def _score(self, log_probs: np.ndarray, words: np.ndarray, letters: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The forward algorithm. Plain float64 probabilities have range enough, and are quicker than logarithms."""
        _, steps, classes = log_probs.shape
        letters = letters.T[:-1]
        cells = np.concatenate([np.full((1, len(words)), BLANK), letters]) + words * (steps * classes)
        chances = np.exp(log_probs.ravel()[cells + classes * np.arange(steps)[:, None, None]]).astype(float)
        may_follow = (letters[1:] != letters[:-1]).astype(float)  # with no blank between
        # Having read so many letters, and standing on a blank or on the last of them.
        on_blank, on_letter = np.zeros((2, len(cells), len(words)))
        on_blank[0] = 1
        for chance in chances:
            arriving = on_blank[:-1] + on_letter[1:]
            arriving[1:] += on_letter[1:-1] * may_follow
            on_blank += on_letter
            on_blank *= chance[0]
            np.multiply(arriving, chance[1:], on_letter[1:])
        return np.log((on_blank + on_letter)[lengths, np.arange(len(words))] + 1e-300)


def _differs(paths: np.ndarray) -> np.ndarray:
    """From the step before."""
    differs = np.ones(paths.shape, bool)
    differs[:, 1:] = paths[:, 1:] != paths[:, :-1]
    return differs


def as_opinions(steps: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`steps` (total, classes) as a column, with so many of them in each row."""
    spans = pairwise([0, *counts.cumsum().tolist()])
    return np.fromiter((steps[start:stop] for start, stop in spans), object, len(counts))


def firsts(words: np.ndarray, texts: Sequence[str]) -> np.ndarray:
    """The positions at which each pair of a word and a text first stands, in order."""
    pairs = list(zip(words.tolist(), texts, strict=True))
    return np.sort(np.fromiter(dict(zip(pairs[::-1], range(len(pairs))[::-1], strict=True)).values(), int))


KINDS: dict[str, type[Decoding]] = {"ctc": Ctc, "slots": Slots}
