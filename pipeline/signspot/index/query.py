"""What a query matches, as a list of tiers from the best kind of match to the worst.

A page ranks by the first tier that it meets. Nothing depends on the other pages, so the results of several indexes
merge, and a database gives the best matches without looking at the rest.
"""

from __future__ import annotations

import re
import string
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from signspot.index.conditions import AllOf, AnyOf, Condition, Phrase, Prefix, WordOr
from signspot.index.folding import Folded, folded_words
from signspot.index.page_text import ACCENTED, IN_NAME, LONGEST_WORD, PageText, run_term

LEAST_FOR_PREFIX, LEAST_FOR_SLIP = 2, 5  # letters


class InSign(NamedTuple):
    """One sign meets `condition`."""

    kind: str
    condition: Condition
    shown: Condition | None = None  # picks the lines to show, if the words may lie apart

    def may_match(self, letters: str) -> bool:
        return True

    def lines(self, text: PageText) -> set[int] | None:
        signs = [sign for sign, terms in zip(text.signs, text.sign_terms, strict=True) if self.condition.holds(terms)]
        if not signs or not self.shown:
            return set() if signs else None
        return {line for sign in signs for line in sign.lines if self.shown.holds(f" {text.terms_of([line], line)} ")}


class InRun(NamedTuple):
    """The page's letters, run together, hold one of `spellings` from the start of a word."""

    kind: str
    spellings: Sequence[str]
    whole: bool = False
    beside: Sequence[str] = ()  # words that the same sign must have

    @property
    def condition(self) -> Condition:
        """Every page that matches meets it, and few others do."""
        return AnyOf(start for letters in self.spellings for start in _run_starts(letters))

    def may_match(self, letters: str) -> bool:
        return any(spelling in letters for spelling in self.spellings)

    def lines(self, text: PageText) -> set[int] | None:
        if not self.may_match(text.letters):
            return None
        lines = text.lines_under(run for letters in self.spellings for run in text.runs_of(letters, self.whole))
        if self.beside:
            words = list(map(Phrase, self.beside))
            others = InSign(self.kind, AllOf(words), AnyOf(words)).lines(text) or set()
            signs = [own for sign in text.signs if (own := set(sign.lines)) & lines and own & others]
            lines = {line for own in signs for line in own & (lines | others)}
        return lines or None


Tier = InSign | InRun


class Query:
    def __init__(self, text: str) -> None:
        words = folded_words(text)
        self.words = [word.bare for word in words]
        self.letters = "".join(self.words)
        self.tiers = list(_tiers(text, words)) if words else []

    def lines(self, tier: Tier, text: PageText) -> list[int]:
        """The lines to show, with all that hold the query as typed. None unless the page meets `tier`."""
        lines = tier.lines(text)
        return [] if lines is None else sorted(lines | text.lines_under(text.runs_of(self.letters)))


def _tiers(text: str, words: list[Folded]) -> Iterator[Tier]:
    bare = [word.bare for word in words]
    letters, typed = "".join(bare), [word for word in words if word.accented != word.bare]
    numbers = _number_tiers(text)
    yield from (tier for tier in numbers if tier.whole)

    whole = list(map(Phrase, bare))
    orders: list[tuple[Condition, Condition | None]] = [(Phrase(*(IN_NAME + word for word in bare)), None)]
    orders += [(Phrase(*bare), None)] * (len(bare) > 1) + [(AllOf(whole), AnyOf(whole))]
    accents: dict[str, list[Condition]] = {"words": [Phrase(ACCENTED + word.accented) for word in typed]}
    if typed:
        accents["no accents"] = [AnyOf(Phrase(ACCENTED + form) for form in word) for word in typed]
        accents["other accents"] = []
    for kind, forms in accents.items():
        yield from (InSign(kind, AllOf([*forms, order]), shown) for order, shown in orders)

    cuts = range(1, min(len(letters), LONGEST_WORD))
    yield InSign("spaces", AnyOf([Phrase(letters), *(Phrase(letters[:cut], letters[cut:]) for cut in cuts)]))

    begun = [Prefix(word) if _is_word(word, LEAST_FOR_PREFIX) else Phrase(word) for word in bare]
    if typed:
        yield InSign("prefix", AllOf([*(Prefix(ACCENTED + word.accented) for word in typed), *begun]), AnyOf(begun))
    yield InRun("prefix", [letters])
    yield from (tier for tier in numbers if not tier.whole)
    if len(words) > 1:
        yield InSign("prefix", AllOf(begun), AnyOf(begun))

    if any(_is_word(word, LEAST_FOR_SLIP) for word in bare):
        alike = [WordOr(word, _slips(word)) for word in dict.fromkeys(bare)]
        yield InSign("slip", AllOf(alike), AnyOf(alike))


def _number_tiers(text: str) -> list[InRun]:
    if len(re.findall("[0-9]", text)) < 3:
        return []
    from signspot.index.phones import dialled_in  # slow to import

    if not (number := dialled_in(text)):
        return []
    beside = [word.bare for word in folded_words(number.other_text)]
    return [InRun("telephone", number.spellings, number.complete, beside)]


def _run_starts(letters: str) -> Iterator[Condition]:
    """The page's first word holds all the letters, or ends within them."""
    yield Prefix(letters[:LONGEST_WORD])
    for cut in range(1, min(len(letters), LONGEST_WORD)):
        yield Prefix(run_term(letters[:cut], letters[cut:]))


def may_be_meant(word: str) -> bool:
    """Whether a query's word could be a slip for this one."""
    return _is_word(word, LEAST_FOR_SLIP - 1) and len(word) <= LONGEST_WORD + 1


def _is_word(word: str, least: int) -> bool:
    """A number matches only as a whole: 12 is not the start of 120, nor a slip for 13."""
    return len(word) >= least and not word.isdigit()


def _slips(word: str) -> Iterator[str]:
    """With one letter lost, added, changed, or swapped with the next."""
    for cut in range(len(word) + 1) if _is_word(word, LEAST_FOR_SLIP) and len(word) <= LONGEST_WORD else ():
        before, after = word[:cut], word[cut:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        yield from (before + letter + rest for letter in string.ascii_lowercase for rest in (after, after[1:]))
