"""Recognizer fusion: each later recognizer is asked only about words that the earlier ones are unsure of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from signspot.geometry.overlaps import ranks
from signspot.geometry.pictures import Pictures
from signspot.geometry.table import Table
from signspot.networks.interface import MAX_CROPS, Networks, parts
from signspot.networks.weights import Member
from signspot.recognition.alphabet import BLANK
from signspot.recognition.decoding import IMPOSSIBLE, KINDS, Decoding, firsts
from signspot.recognition.lexicon import lengths_of
from signspot.recognition.stacked import text_aspects, text_rails

OPTIONS = 12  # that are kept of a word's likeliest texts
COLUMNS_A_HEIGHT = 20  # of a word's length, at the least, in its crop
LETTER_WIDTH = 0.65  # in heights, once a first reading has counted the letters
# Outlines often clip accents, so crops are taller. Unlike margins also make the recognizers' mistakes less alike.
FIRST_MARGIN, LATER_MARGIN = 0.1, 0.04
END_MARGIN = 0.01  # of the length: the longer a word, the more its outline errs at the ends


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

    @classmethod
    def of(cls, member: Member, letters: str) -> Recognizer:
        return cls(member.graph, KINDS[member.kind](letters), **member.settings)


class Framing(NamedTuple):
    stretch: float  # multiplies a word's length when its crop's width is chosen
    margin: float  # the share of the margins that is added


OUTLINED = Framing(1.0, 1.0)
ALREADY_CUT = Framing(1.3, 0.3)  # someone else's crop has margins of its own, which make its word seem shorter


@dataclass(frozen=True)
class Cascade:
    networks: Networks
    recognizers: tuple[Recognizer, ...]
    sure: float
    framing: Framing
    counts: Counter[str]

    def unread(self, outlines: Table) -> Table:
        """With the columns of recognition, all empty."""
        count = len(outlines)
        return outlines.with_columns(
            opinions=np.full((count, len(self.recognizers)), None),
            options=np.full((count, OPTIONS), "", object),
            seen=np.full((count, OPTIONS), -np.inf),
            likelihood=np.zeros(count),
        )

    def glance(self, pictures: Pictures, outlines: Table) -> Table:
        """With the first recognizer's opinion."""
        self.counts.update(crops=len(outlines))
        return self._ask(pictures, self.unread(outlines), np.arange(len(outlines)), 0)

    def settle(self, pictures: Pictures, words: Table, rows: np.ndarray) -> Table:
        """With the later recognizers' opinions of those `rows` that are still unsure."""
        for index, recognizer in enumerate(self.recognizers[1:], start=1):
            rows = rows[words.likelihood[rows] < self.sure]
            asked = rows[
                ~_given(words.opinions[rows, index]) & (lengths_of(words.options[rows, 0]) < recognizer.max_letters)
            ]
            words = self._ask(pictures, words, asked, index)
            self.counts.update(second_opinions=len(asked))
        return words

    def _ask(self, pictures: Pictures, words: Table, rows: np.ndarray, index: int) -> Table:
        """One call for each width of crop: the narrowest that is not too tight."""
        if not len(rows):
            return words
        recognizer, asked, first = self.recognizers[index], words[rows], index == 0
        stretch = max(self.framing.stretch, recognizer.first_stretch if first else 1)
        needed = np.maximum(text_aspects(asked) * stretch, lengths_of(asked.options[:, 0]) * LETTER_WIDTH)
        widths = np.array(recognizer.widths)[np.searchsorted(recognizer.widths[:-1], needed * COLUMNS_A_HEIGHT)]
        calls = [(w, part) for w in recognizer.widths[::-1] for part in parts(np.flatnonzero(widths == w), MAX_CROPS)]
        margins = (FIRST_MARGIN if first else LATER_MARGIN) * self.framing.margin, END_MARGIN * self.framing.margin
        rails = (
            (asked.picture[part], text_rails(asked.contour[part], asked.stack[part], w, *margins)) for w, part in calls
        )
        answers = self.networks.run_all(recognizer.graph, [{"crops": pictures.unbend(*each)} for each in rails])
        opinions = np.empty(len(rows), object)
        for (_, part), answer in zip(calls, answers, strict=True):
            opinions[part] = np.fromiter(answer["log_probs"], object, len(part))
        return self.with_opinions(words, rows, index, opinions)

    def with_opinions(self, words: Table, rows: np.ndarray, index: int, given: np.ndarray) -> Table:
        """Adds one recognizer's opinions and what they suggest. Every option is scored under every opinion."""
        opinions, (old, places) = words.opinions[rows], np.nonzero(words.seen[rows] > -np.inf)
        opinions[:, index] = given
        stacks = [list(_stacked(column)) for column in opinions.T]
        owners, texts = [old], words.options[rows[old], places].tolist()
        for group, log_probs in stacks[index]:
            suggested, new = self.recognizers[index].decoding.suggestions(log_probs)
            owners.append(group[suggested])
            texts += new
        distinct = firsts(owner := np.concatenate(owners), texts)
        owner, options = owner[distinct], np.array(texts, object)[distinct]

        totals, weights = np.zeros(len(owner)), np.zeros(len(rows))
        for recognizer, groups in zip(self.recognizers, stacks, strict=True):
            for group, log_probs in groups:
                place = np.full(len(rows), -1)
                place[group] = np.arange(len(group))
                own = np.flatnonzero(place[owner] >= 0)
                scores = recognizer.decoding.log_likelihoods(log_probs, place[owner[own]], options[own])
                totals[own] += recognizer.weight * scores
                weights[group] += recognizer.weight

        order = np.lexsort((-totals, owner))
        places = ranks(owner[order])
        order, cells = order[places < OPTIONS], (owner[order][places < OPTIONS], places[places < OPTIONS])
        best, seen = np.full((len(rows), OPTIONS), "", object), np.full((len(rows), OPTIONS), -np.inf)
        best[cells], seen[cells] = options[order], totals[order] / weights[owner[order]]
        likelihood = np.exp(seen[:, 0]) * (best[:, 0] != "")
        return words.with_rows(rows, opinions=opinions, options=best, seen=seen, likelihood=likelihood)


def _given(opinions: np.ndarray) -> np.ndarray:
    return np.fromiter((opinion is not None for opinion in opinions), bool, len(opinions))


def _stacked(opinions: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Groups of the rows that have an opinion, of about as many steps, each as one array that sure blanks pad out."""
    rows = np.flatnonzero(_given(opinions))
    steps = lengths_of(opinions[rows])
    sizes, groups = np.ceil(np.log2(np.maximum(steps, 32))), []
    for size in set(sizes.tolist()):
        for group in parts(np.flatnonzero(sizes == size), MAX_CROPS):
            log_probs = np.empty((len(group), steps[group].max(), opinions[rows[0]].shape[1]), np.float32)
            for padded, opinion in zip(log_probs, opinions[rows[group]], strict=True):
                padded[: len(opinion)] = opinion
            spare = np.arange(log_probs.shape[1]) >= steps[group, None]
            log_probs[spare] = np.where(np.arange(log_probs.shape[2]) == BLANK, 0, IMPOSSIBLE)
            groups.append((rows[group], log_probs))
    return groups
