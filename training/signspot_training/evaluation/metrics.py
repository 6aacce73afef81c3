"""The figures. Text is compared in NFC, and diacritics count.

Letter case and punctuation count only in `exact_f`, `cer` and `all_right`.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import shapely
from rapidfuzz.distance import Indel, Levenshtein

from signspot.geometry.polygons import region
from signspot_client import Word
from signspot_training.datasets import Label

CALIBRATION_BINS = 10


def fold(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text).casefold()))


def is_symbol(text: str) -> bool:
    """Such as a dash or a bullet that stands alone."""
    return bool(text) and not fold(text)


def bag_of_words(texts: Iterable[str]) -> Counter[str]:
    """Telephone numbers and e-mail addresses are left out, as they are from transcripts."""
    words = (word for text in texts for word in text.split())
    return Counter(fold(w) for w in words if fold(w) and "@" not in w and sum(map(str.isdigit, w)) < 7)


def lies_on_ignored(regions: np.ndarray, labels: list[Label]) -> np.ndarray:
    ignored = np.array([region(label.points) for label in labels if label.ignored], object)
    shared = shapely.area(shapely.intersection(regions[:, None], ignored[None]))
    return (shared > 0.5 * shapely.area(regions)[:, None]).any(1)


def matches(labels: list[Label], regions: np.ndarray) -> np.ndarray:
    """Whether each label (row) and region (column) have an IoU over a half."""
    wanted = np.array([region(label.points) for label in labels], object)[:, None]
    shared = shapely.area(shapely.intersection(wanted, regions[None]))
    return shared > 0.5 * (shapely.area(wanted) + shapely.area(regions) - shared)


class Tally:
    """Each `add_` method also returns, for each given word, whether it is right, or None where nobody can tell."""

    def __init__(self) -> None:
        self.images = 0
        self._pages: Counter[str] = Counter()
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._shares: dict[str, list[float]] = defaultdict(list)
        self._claims: list[tuple[float, bool]] = []

    def add_crop(self, label: str, words: Sequence[Word]) -> list[bool | None]:
        text = "".join(word.text for word in words)
        self._shares["word_acc"].append(right := fold(text) == fold(label))
        self._add_characters(label, text)
        return self._close(words, [right] * len(words))

    def add_transcript(self, transcript: list[str], words: Sequence[Word]) -> list[bool | None]:
        self._add_bags(transcript, words)
        left, verdicts = bag_of_words(transcript), dict[int, bool]()
        for index in sorted(range(len(words)), key=lambda index: -words[index].confidence):
            if bag := bag_of_words([words[index].text]):
                verdicts[index] = bag <= left
                left -= bag
        return self._close(words, [verdicts.get(index) for index in range(len(words))])

    def add_page(self, lines: list[str], words: Sequence[Word], capitals: bool = False) -> list[bool | None]:
        """Both are in reading order. With `capitals`, the labels are in capitals whatever is printed."""
        self._add_bags(lines, words)
        wanted, given = _as_printed(lines), _as_printed(word.text for word in words)
        given = [text.upper() for text in given] if capitals else given
        shared = Counter(wanted) & Counter(given)
        self._counts["exact"].update(hit=shared.total(), wanted=len(wanted), given=len(given))
        errors = Levenshtein.distance(" ".join(wanted), " ".join(given))
        self._pages.update(errors=errors, characters=len(" ".join(wanted)), right=errors == 0)
        return self._close(words, _verdicts_in_order(wanted, [word.text for word in words]))

    def add_menu(self, dishes: list[tuple[str, int]], words: Sequence[Word]) -> list[bool | None]:
        """A price of 35000 may be printed as 35, 35k or 35.000đ, so only its thousands are compared."""
        text = " ".join(folded for word in words for part in word.text.split() if (folded := fold(part)))
        for name, price in dishes:
            spaced_anyhow = " ?".join(fold(name))
            then_price = rf"\D*{price // 1000}(\d{{3}})?(?!\d)"
            self._shares["dish_read"].append(bool(re.search(spaced_anyhow, text)))
            self._shares["dish_priced"].append(bool(re.search(spaced_anyhow + then_price, text)))
        return self._close(words, [None] * len(words))

    def add_scene(self, labels: list[Label], words: Sequence[Word]) -> list[bool | None]:
        """ICDAR 2015's rules: one to one, IoU over a half, and nothing counts on an ignored region.

        Data sets outline few of the symbols that stand alone, so none of those counts either.
        """
        labels = [replace(label, ignored=True) if is_symbol(label.text) else label for label in labels]
        regions = np.array([region(word.polygon) for word in words], object)
        counted = [
            i for i in np.flatnonzero(~lies_on_ignored(regions, labels)).tolist() if not is_symbol(words[i].text)
        ]
        wanted = [label for label in labels if not label.ignored]
        found: dict[int, Label] = {}
        for label, row in zip(wanted, matches(wanted, regions), strict=True):
            if (index := next((i for i in counted if row[i] and i not in found), None)) is not None:
                found[index] = label
        self._counts["det"].update(hit=len(found), wanted=len(wanted), given=len(counted))
        if wanted and not any(label.text for label in wanted):
            return self._close(words, [None] * len(words))
        right = {i: i in found and fold(found[i].text) == fold(words[i].text) for i in counted}
        self._counts["e2e"].update(hit=sum(right.values()), wanted=len(wanted), given=len(counted))
        self._add_bags([label.text for label in wanted], [words[i] for i in counted])
        read = {label: words[index].text for index, label in found.items()}
        for label in wanted:
            self._add_characters(label.text, read.get(label, ""))
        return self._close(words, [right.get(index) for index in range(len(words))])

    def figures(self) -> dict[str, float]:
        """Percentages, apart from `images` and `all_right`, which count."""
        shares = {name: float(np.mean(values)) for name, values in self._shares.items()}
        for name, count in self._counts.items():
            if count["wanted"]:
                shares[f"{name}_p"] = count["hit"] / max(count["given"], 1)
                shares[f"{name}_r"] = count["hit"] / count["wanted"]
                shares[f"{name}_f"] = 2 * count["hit"] / (count["given"] + count["wanted"])
        if self._claims:
            shares["calibration_error"] = calibration_error(*np.array(self._claims).T)
        figures: dict[str, float] = {"images": self.images}
        if characters := self._pages["characters"]:
            figures |= {
                "cer": round(100 * self._pages["errors"] / characters, 2),
                "all_right": int(self._pages["right"]),
            }
        return figures | {name: round(100 * share, 1) for name, share in shares.items()}

    def _add_bags(self, wanted_texts: list[str], words: Sequence[Word]) -> None:
        wanted, given = bag_of_words(wanted_texts), bag_of_words(word.text for word in words)
        self._counts["word"].update(hit=(wanted & given).total(), wanted=wanted.total(), given=given.total())

    def _add_characters(self, label: str, text: str) -> None:
        if wanted := fold(label):
            self._shares["char_acc"].append(max(1 - Levenshtein.distance(wanted, fold(text)) / len(wanted), 0))

    def _close(self, words: Sequence[Word], verdicts: list[bool | None]) -> list[bool | None]:
        self.images += 1
        self._claims += [(w.confidence, right) for w, right in zip(words, verdicts, strict=True) if right is not None]
        return verdicts


def _as_printed(texts: Iterable[str]) -> list[str]:
    return unicodedata.normalize("NFC", " ".join(texts)).split()


def _verdicts_in_order(wanted: list[str], given: list[str]) -> list[bool | None]:
    """A word is right if it is in its place, or else is one that the page still lacks.

    As for any confidence, letter case and punctuation are left aside, but a symbol that stands alone must be exact.
    """
    wanted, given = ([fold(text) or text for text in texts] for texts in (wanted, given))
    in_place = {run.b + step for run in Indel.editops(wanted, given).as_matching_blocks() for step in range(run.size)}
    lacking = Counter(wanted) - Counter(given[index] for index in in_place)
    verdicts: list[bool | None] = []
    for index, text in enumerate(given):
        verdicts.append(index in in_place or lacking[text] > 0)
        lacking[text] -= index not in in_place
    return verdicts


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy over ten equal bins, each weighted by its words."""
    bins = (confidences * CALIBRATION_BINS).astype(int).clip(0, CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(bins))
