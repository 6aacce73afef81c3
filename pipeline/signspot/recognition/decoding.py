"""From a recognizer's output to likely texts, and back: how likely is a given text?"""

from __future__ import annotations

import itertools

import numpy as np

from signspot.recognition.alphabet import BLANK

Letters = tuple[int, ...]

DOUBT = np.log(0.02)  # a runner-up less likely than this suggests no other reading
MAX_CHANGES = 6
MAX_PAIRED_CHANGES = 4
IMPOSSIBLE = -60.0


def likely_readings(log_probs: np.ndarray, ctc: bool) -> list[list[Letters]]:
    """For each word of `log_probs` (n, steps, classes): the greedy reading, then those one or two changes from it."""
    paths = log_probs.argmax(2)
    words, steps, classes = np.unravel_index(np.flatnonzero(log_probs > DOUBT), log_probs.shape)
    other = classes != paths[words, steps]
    if not ctc:  # what follows the end of the word was never trained
        other &= ((paths == BLANK).cumsum(1) - (paths == BLANK))[words, steps] == 0
    words, steps, classes = words[other], steps[other], classes[other]
    order = np.argsort(-log_probs[words, steps, classes], kind="stable")
    changes: list[list[tuple[int, int]]] = [[] for _ in paths]
    for word, step, letter in zip(words[order].tolist(), steps[order].tolist(), classes[order].tolist(), strict=True):
        changes[word].append((step, letter))
    return [_variants(path, options, ctc) for path, options in zip(paths.tolist(), changes, strict=True)]


def _variants(path: list[int], changes: list[tuple[int, int]], ctc: bool) -> list[Letters]:
    found = {_letters(path, ctc): None}
    useful = []
    for change in changes:
        if (letters := _letters(_changed(path, *change, ctc), ctc)) not in found:
            found[letters] = None
            useful.append(change)
            if len(useful) == MAX_CHANGES:
                break
    for first, second in itertools.combinations(useful[:MAX_PAIRED_CHANGES], 2):
        found[_letters(_changed(_changed(path, *first, ctc), *second, ctc), ctc)] = None
    return list(found)


def _changed(path: list[int], step: int, letter: int, ctc: bool) -> list[int]:
    start, stop = step, step + 1
    if ctc and path[step] != BLANK:  # one letter may span several steps
        while start and path[start - 1] == path[step]:
            start -= 1
        while stop < len(path) and path[stop] == path[step]:
            stop += 1
    return path[:start] + [letter] * (stop - start) + path[stop:]


def _letters(path: list[int], ctc: bool) -> Letters:
    if ctc:
        return tuple(letter for letter, _ in itertools.groupby(path) if letter != BLANK)
    return tuple(path[: path.index(BLANK)] if BLANK in path else path)


def log_likelihoods(log_probs: np.ndarray, readings: list[list[Letters]], ctc: bool) -> list[np.ndarray]:
    """For each word, the log-likelihood of each of its `readings`."""
    flat = list(itertools.chain.from_iterable(readings))
    counts = [len(options) for options in readings]
    words = np.repeat(np.arange(len(readings)), counts)
    lengths = np.array([len(letters) for letters in flat])
    padded = np.full((len(flat), lengths.max() + 1), BLANK)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = list(itertools.chain.from_iterable(flat))
    scores = (_ctc if ctc else _in_order)(log_probs, words, padded, lengths)
    return np.split(np.maximum(scores, IMPOSSIBLE), np.cumsum(counts)[:-1])


def _in_order(log_probs: np.ndarray, words: np.ndarray, padded: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    steps = np.arange(min(padded.shape[1], log_probs.shape[1]))
    scores = (log_probs[words[:, None], steps, padded[:, steps]] * (steps <= lengths[:, None])).sum(1)
    return np.where(lengths < log_probs.shape[1], scores, IMPOSSIBLE)


def _ctc(log_probs: np.ndarray, words: np.ndarray, padded: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """CTC's forward algorithm. Plain float64 probabilities have range enough, and are quicker than logarithms."""
    states = np.full((2 * padded.shape[1] - 1, len(padded)), BLANK)
    states[1::2] = padded[:, :-1].T
    may_skip = states[2:] != states[:-2]
    chances = np.exp(log_probs.transpose(1, 0, 2)[:, words, states], dtype=np.float64)
    reached = np.zeros(states.shape)
    reached[:2] = chances[0, :2]
    for chance in chances[1:]:
        before = reached.copy()
        reached[1:] += before[:-1]
        reached[2:] += before[:-2] * may_skip
        reached *= chance
    each = np.arange(len(padded))
    return np.log(reached[2 * lengths, each] + reached[2 * lengths - 1, each] * (lengths > 0) + 1e-300)
