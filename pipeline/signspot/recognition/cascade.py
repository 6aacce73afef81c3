"""Who is asked about which word: each later recognizer only about those that the earlier ones are unsure of."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from signspot.geometry.pictures import Pictures
from signspot.geometry.table import Table
from signspot.networks.interface import MAX_CROPS, Networks, parts
from signspot.recognition.decoding import as_opinions
from signspot.recognition.lexicon import lengths_of
from signspot.recognition.opinions import Recognizer, given, with_opinions
from signspot.recognition.stacked import text_aspects, text_rails

COLUMNS_A_HEIGHT = 20  # of a word's length, at the least, in its crop
LETTER_WIDTH = 0.65  # in heights, once a first reading has counted the letters
# Outlines often clip accents, so crops are taller. Unlike margins also make the recognizers' mistakes less alike.
FIRST_MARGIN, LATER_MARGIN = 0.1, 0.04
END_MARGIN = 0.01  # of the length: the longer a word, the more its outline errs at the ends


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
    sure_on_line: float
    framing: Framing
    counts: Counter[str]

    @property
    def _word_readers(self) -> list[int]:
        """A line reader is given single words only if there is no other."""
        return [index for index, each in enumerate(self.recognizers) if not each.reads_lines] or [0]

    def settled_on_line(self, words: Table) -> np.ndarray:
        return words.likelihood * words.parted >= self.sure_on_line

    def glance(self, pictures: Pictures, words: Table) -> Table:
        """With the first word reader's opinion of those that their line has not settled."""
        first = self._word_readers[0]
        rows = np.flatnonzero(~self.settled_on_line(words) & ~given(words.opinions[:, first]))
        self.counts.update(crops=len(rows))
        return self._ask(pictures, words, rows, first)

    def settle(self, pictures: Pictures, words: Table, rows: np.ndarray) -> Table:
        """With the later recognizers' opinions of those `rows` that are still unsure."""
        for index in self._word_readers[1:]:
            rows = rows[((words.likelihood < self.sure) & ~self.settled_on_line(words))[rows]]
            fits = lengths_of(words.options[rows, 0]) < self.recognizers[index].max_letters
            asked = rows[fits & ~given(words.opinions[rows, index])]
            words = self._ask(pictures, words, asked, index)
            self.counts.update(second_opinions=len(asked))
        return words

    def _ask(self, pictures: Pictures, words: Table, rows: np.ndarray, index: int) -> Table:
        """One call for each width of crop: the narrowest that is not too tight."""
        if not len(rows):
            return words
        recognizer, asked, first = self.recognizers[index], words[rows], index == self._word_readers[0]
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
            needed = recognizer.decoding.needed_steps(answer["log_probs"])
            opinions[part] = as_opinions(answer["log_probs"][needed], needed.sum(1))
        return with_opinions(self.recognizers, words, rows, index, opinions)
