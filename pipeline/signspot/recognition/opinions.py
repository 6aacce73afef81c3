"""Recognizer fusion: what any of them suggests for a word is scored under the opinions of all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from signspot.geometry.overlaps import ranks
from signspot.geometry.table import Table
from signspot.networks.interface import MAX_CROPS, parts
from signspot.networks.weights import Member
from signspot.recognition.alphabet import BLANK
from signspot.recognition.decoding import IMPOSSIBLE, KINDS, Decoding, firsts
from signspot.recognition.lexicon import known_shares, lengths_of

OPTIONS = 12  # that are kept of a word's likeliest texts


@dataclass(frozen=True)
class Recognizer:
    """The fields after `decoding` are its settings in the manifest."""

    graph: str
    decoding: Decoding
    widths: Sequence[int]  # of the crops that it takes
    max_letters: int
    weight: float  # of its opinion, beside the others'
    first_stretch: float = 1.0  # the room to spare that it needs in a crop whose letters nobody has counted yet
    reads_lines: bool = False
    modesty: float = 0  # its weight falls with this power of how sure it is of the word
    floor: float = IMPOSSIBLE  # the least log-likelihood that it gives a text: a weak one must not veto the others

    @classmethod
    def of(cls, member: Member, letters: str) -> Recognizer:
        return cls(member.graph, KINDS[member.kind](letters), **member.settings)


def unread(recognizers: Sequence[Recognizer], outlines: Table) -> Table:
    """With the columns of recognition, all empty."""
    count = len(outlines)
    return outlines.with_columns(
        opinions=np.full((count, len(recognizers)), None),
        options=np.full((count, OPTIONS), "", object),
        seen=np.full((count, OPTIONS), -np.inf),
        on_line=np.zeros((count, OPTIONS)),
        likelihood=np.zeros(count),
        foreign=np.zeros(count),
    )


def with_opinions(
    recognizers: Sequence[Recognizer], words: Table, rows: np.ndarray, index: int, new: np.ndarray
) -> Table:
    """With the `new` opinions of recognizer `index` in these rows, and their options ranked afresh."""
    opinions, (old, places) = words.opinions[rows], np.nonzero(words.seen[rows] > -np.inf)
    opinions[:, index] = new
    stacks = [_stacked(column) for column in opinions.T]
    owners, texts = [old], words.options[rows[old], places].tolist()
    for group, log_probs in stacks[index]:
        suggested, more = recognizers[index].decoding.suggestions(log_probs)
        owners.append(group[suggested])
        texts += more
    distinct = firsts(owner := np.concatenate(owners), texts)
    owner, options = owner[distinct], np.array(texts, object)[distinct]

    totals, weights, on_line = np.zeros((3, len(owner)))
    for recognizer, groups in zip(recognizers, stacks, strict=True):
        for group, log_probs in groups:
            place, best = np.full(len(rows), -1), np.full(len(rows), IMPOSSIBLE)
            place[group] = np.arange(len(group))
            own = np.flatnonzero(place[owner] >= 0)
            scores = recognizer.decoding.log_likelihoods(log_probs, place[owner[own]], options[own])
            np.maximum.at(best, owner[own], scores)
            say = recognizer.weight * np.exp(recognizer.modesty * best[owner[own]])
            totals[own] += say * scores.clip(recognizer.floor)
            weights[own] += say
            on_line[own] += np.exp(scores) * recognizer.reads_lines

    order = np.lexsort((-on_line, -totals, owner))
    places = ranks(owner[order])
    order, places, columns = order[places < OPTIONS], places[places < OPTIONS], {}
    ranked = {"options": (options, ""), "seen": (totals / weights, -np.inf), "on_line": (on_line, 0)}
    for name, (values, spare) in ranked.items():
        columns[name] = np.full((len(rows), OPTIONS), spare, values.dtype)
        columns[name][owner[order], places] = values[order]
    likelihood = np.exp(columns["seen"][:, 0]) * known_shares(columns["options"][:, 0])
    return words.with_rows(rows, opinions=opinions, likelihood=likelihood, **columns)


def given(opinions: np.ndarray) -> np.ndarray:
    return np.fromiter((opinion is not None for opinion in opinions), bool, len(opinions))


def _stacked(opinions: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Groups of the rows that have an opinion, of about as many steps, each as one array that sure blanks pad out."""
    rows = np.flatnonzero(given(opinions))
    steps = lengths_of(opinions[rows])
    sizes, groups = np.ceil(np.log2(np.maximum(steps, 16))), []
    for size in set(sizes.tolist()):
        for group in parts(np.flatnonzero(sizes == size), MAX_CROPS):
            own, longest = opinions[rows[group]], steps[group].max()
            blanks = np.full((longest, own[0].shape[1]), IMPOSSIBLE, np.float32)
            blanks[:, BLANK] = 0
            padded = np.concatenate([part for opinion in own for part in (opinion, blanks[len(opinion) :])])
            groups.append((rows[group], padded.reshape(len(group), longest, -1)))
    return groups
