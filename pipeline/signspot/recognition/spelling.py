"""Breaks near ties between readings: by how common each is, the user's own words, and the neighbours on the line."""

from __future__ import annotations

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from signspot.geometry.table import Table
from signspot.recognition.alphabet import WITHOUT_WESTERN_ACCENTS
from signspot.recognition.lexicon import Lexicon, key_of, lengths_of

CLEAR = 0.85  # a reading that holds this share of the recognizers' belief stands, whatever it spells
NEAR_TIE = 4.0  # log-likelihood; an option further behind the best is never chosen
FREQUENCY_WEIGHT = 1.0
NEIGHBOUR_WEIGHT = 1.2
LOST_LETTER = 5.0  # log-likelihood; so an O that may well be a 0 becomes one, and is not left out
LINE_WEIGHT = 5.0
UNHEARD = 0.02  # a line that finds a word less likely than this says little of its case
ODD_CASE = 2.0  # log-likelihood, so that only a clear iPhone has a capital after a small letter
UNLISTED_ZIPF = 1.5
NUMBER_ZIPF = 5.0  # digits are as plausible as a common word, so that "10" does not turn into "lo"
OWN_WORD_ZIPF = 8.0


class Spelled(NamedTuple):
    """A column for each."""

    text: np.ndarray
    share: np.ndarray  # of the belief in all options, with the priors; letter case aside
    likelihood: np.ndarray  # under the recognizers alone
    zipf: np.ndarray
    support: np.ndarray  # from its neighbours


class Speller:
    def __init__(self, lexicon: Lexicon, vocabulary: tuple[str, ...] = ()) -> None:
        self._lexicon, self._own = lexicon, _keys(vocabulary)

    def spell(self, words: Table, follows: np.ndarray) -> Spelled:
        """`follows` says which of the `words` come next on the line after the row before."""
        cells = np.nonzero(words.seen > -np.inf)
        word, seen, starts = cells[0], words.seen[cells], np.flatnonzero(cells[1] == 0)
        texts = [self._tidied(text) for text in words.options[cells]]
        keys, traits = np.array(list(map(key_of, texts)), object), self._lexicon.traits(texts)
        own = np.fromiter((key in self._own for key in keys), bool, len(keys))
        zipf = np.select([own, traits.is_number > 0], [OWN_WORD_ZIPF, NUMBER_ZIPF], traits.zipf.clip(UNLISTED_ZIPF))

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(word, values, len(words))

        def shares(scores: np.ndarray) -> np.ndarray:
            odds = np.exp(scores - scores[starts][word])
            return odds / total(odds)[word]

        alike = keys == keys[starts][word]
        clear = total(shares(seen) * alike) >= CLEAR
        # Of a code, a price or a plate, only the user's list knows better than the picture.
        contenders = np.where(traits.has_digit[starts][word] > 0, own, seen > seen[starts][word] - NEAR_TIE)
        # The lexicon lists no foreign accents, so that it has "zurich" says nothing against Zürich.
        bare = np.array([key.translate(WITHOUT_WESTERN_ACCENTS) for key in keys[starts]], object)
        eligible = alike | (contenders & ~clear[word] & (keys != bare[word]))

        scores = seen + FREQUENCY_WEIGHT * zipf
        support = self._support(word, starts, follows, traits.entry, shares(scores))
        beliefs = shares(scores + support)
        best = np.lexsort((-beliefs * eligible, word))[starts]
        alike = keys == keys[best][word]
        # A word alone often cannot show its letter case, nor whether a stop is its own. Its line can.
        on_line = words.on_line[cells] * alike
        manners = seen + LINE_WEIGHT * on_line / (total(on_line)[word] + UNHEARD) - ODD_CASE * _oddly_cased(texts)
        best = np.lexsort((-np.where(alike, manners, -np.inf), word))[starts]
        likelihood = total(np.exp(seen) * alike).clip(max=1)
        return Spelled(np.array(texts, object)[best], total(beliefs * alike), likelihood, zipf[best], support[best])

    def _support(
        self, word: np.ndarray, starts: np.ndarray, follows: np.ndarray, entries: np.ndarray, beliefs: np.ndarray
    ) -> np.ndarray:
        """For each option, how well it goes with what the words on either side are believed to say."""
        counts = np.bincount(word, minlength=len(follows))
        partners = np.where(follows, np.roll(counts, 1), 0)[word]
        right = np.repeat(np.arange(len(word)), partners)
        left = starts[word[right] - 1] + np.arange(len(right)) - (partners.cumsum() - partners)[right]
        pull = np.expm1(NEIGHBOUR_WEIGHT * self._lexicon.affinity(entries[left], entries[right]))
        sides = ((left, right), (right, left))
        return sum(np.log1p(np.bincount(own, pull * beliefs[other], len(word))) for own, other in sides)  # type: ignore[return-value]

    def _tidied(self, text: str) -> str:
        """A wide gap inside one outline is no space if closing it gives a more common word than a part is."""
        text = unicodedata.normalize("NFC", text.strip())
        if " " not in text:
            return text
        joined, parts = text.replace(" ", ""), self._lexicon.traits(text.split())
        rarest_part = np.where(parts.is_number, NUMBER_ZIPF, parts.zipf.clip(UNLISTED_ZIPF)).min()
        return joined if self._lexicon.zipf(key_of(joined)) > rarest_part else text


def _oddly_cased(texts: list[str]) -> np.ndarray:
    return np.array([not (text.isupper() or text.istitle() or text == text.lower()) for text in texts], bool)


def restricted(words: Table, letters: str) -> Table:
    """With all other characters left out of each option. An option that loses none may now be the likeliest."""
    allowed = {*unicodedata.normalize("NFC", letters), " "}
    kept = ["".join(filter(allowed.__contains__, text)) for text in words.options.flat]
    lost = (lengths_of(words.options.ravel()) - lengths_of(kept)).reshape(words.seen.shape)
    ranked = np.arange(len(words))[:, None], np.argsort(LOST_LETTER * lost - words.seen, kind="stable")
    # A lost letter makes the text no less right, so the best option keeps the belief of the word.
    seen = (words.seen - LOST_LETTER * lost)[ranked]
    options = np.array(kept, object).reshape(lost.shape)[ranked]
    return words.with_columns(
        options=options, seen=seen - seen[:, :1] + words.seen[:, :1], on_line=words.on_line[ranked]
    )


@lru_cache(maxsize=8)
def _keys(vocabulary: tuple[str, ...]) -> frozenset[str]:
    return frozenset(key_of(word) for entry in vocabulary for word in unicodedata.normalize("NFC", entry).split())
