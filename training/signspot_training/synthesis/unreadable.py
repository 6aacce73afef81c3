"""Text that the recognizers must own up to not knowing: other scripts, and words that are mirrored or upside down."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from pathlib import Path
from random import Random
from typing import NamedTuple

from signspot.recognition.alphabet import UNKNOWN, Alphabet
from signspot_training.synthesis.faces import Face, font_files


def _twins(alone: str, pairs: str) -> dict[str, str]:
    return {letter: letter for letter in alone} | {pair[at]: pair[1 - at] for pair in pairs.split() for at in (0, 1)}


class Flip(NamedTuple):
    rows: int  # the step through a picture's rows; its columns are always reversed
    twins: dict[str, str]  # the letters that still look like letters


MIRRORED = Flip(1, _twins("AHIMOTUVWXYÂĂÔẠẬẶỊỌỘỤilmnouvwxôọộ018.:!'\"*+=-–—_|•°×", "bd pq () [] <>"))
UPSIDE_DOWN = Flip(-1, _twins("HINOSXZlosxz08:*+=-–—/%$|•×", "69 nu bq dp MW () [] <>"))
LATIN_TWINS = dict(zip("АВЕЗКМНОРСТУХаеорсухΑΒΕΖΗΙΚΜΝΟΡΤΥΧον", "ABE3KMHOPCTYXaeopcyxABEZHIKMNOPTYXov", strict=True))


def as_seen(word: str, twins: dict[str, str]) -> str:
    """One glyph that is no letter gives a word away. Without any, nobody could tell it from the word it looks like."""
    return "".join(twins[letter] for letter in word) if twins.keys() >= set(word) else UNKNOWN * len(word)


class OtherScripts:
    """The letters and pictograms of these fonts that are neither Latin nor in the alphabet."""

    def __init__(self, places: list[Path], alphabet: Alphabet) -> None:
        scripts: dict[str, list[tuple[Face, list[str]]]] = defaultdict(list)
        for face in map(Face, font_files(places)):
            groups = defaultdict(list)
            for letter in sorted(face.letters - set(alphabet.letters)):
                script, category = unicodedata.name(letter, "LATIN").split()[0], unicodedata.category(letter)
                if category == "So":
                    groups[category].append(letter)
                elif category in ("Lu", "Ll", "Lo") and script != "LATIN":
                    groups[script + category] += [letter] * (3 if letter in LATIN_TWINS else 1)  # as in real words
            for name, letters in groups.items():
                if len(letters) > 20:
                    scripts[name].append((face, letters))
        self.pictograms = scripts.pop("So", [])
        # Cyrillic is the most easily taken for Latin, so it comes most often.
        self.scripts = [faces for name, faces in scripts.items() for _ in range(4 if "CYRILLIC" in name else 1)]

    def words(self, rng: Random, count: int) -> tuple[Face, list[str]]:
        face, letters = rng.choice(rng.choice(self.scripts))
        return face, ["".join(rng.choices(letters, k=rng.randint(2, 8))) for _ in range(count)]
