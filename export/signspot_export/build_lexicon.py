"""Builds the spelling prior. Usage: python -m signspot_export.build_lexicon FOLDER_OF_VIETNAMESE_TEXT OUT.npz

Word frequencies come from `wordfreq`; pairs of syllables are counted in the folder's UTF-8 files.
"""

from __future__ import annotations

import itertools
import math
import re
import sys
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import wordfreq

from signspot.recognition.alphabet import Alphabet
from signspot.recognition.lexicon import STEPS, has_digit, key_of

WORDS = {"vi": 20_000, "en": 55_000}
MIN_PAIR_COUNT = 3
PHRASE = re.compile(r"[^\W\d_]+(?: [^\W\d_]+)+")


def word_frequencies() -> dict[str, float]:
    alphabet, merged = Alphabet(), dict[str, float]()
    for language, count in WORDS.items():
        frequencies: dict[str, float] = {}
        for word, frequency in itertools.islice(wordfreq.get_frequency_dict(language).items(), count):
            if (key := key_of(word)) and alphabet.can_write(key) and not has_digit(key):
                frequencies[key] = frequencies.get(key, 0) + frequency
        merged |= {key: max(frequency, merged.get(key, 0)) for key, frequency in frequencies.items()}
    return dict(sorted(merged.items()))


def pair_affinities(folder: Path, index: dict[str, int]) -> dict[int, float]:
    """Pointwise mutual information, discounted where the count is small."""
    singles, pairs = Counter[str](), Counter[tuple[str, str]]()
    for path in sorted(folder.iterdir()):
        for phrase in PHRASE.findall(unicodedata.normalize("NFC", path.read_text("utf-8"))):
            keys = [key_of(word) for word in phrase.split()]
            singles.update(keys)
            pairs.update(itertools.pairwise(keys))
    total = singles.total()
    return {
        index[a] * len(index) + index[b]: math.log10(ratio)
        for (a, b), count in pairs.items()
        if count >= MIN_PAIR_COUNT and a in index and b in index
        if (ratio := count / (singles[a] * singles[b] / total + 0.3)) > 1.5
    }


def main(folder: Path, out: Path) -> None:
    frequencies = word_frequencies()
    pairs = dict(sorted(pair_affinities(folder, {key: at for at, key in enumerate(frequencies)}).items()))
    np.savez_compressed(
        out,
        words=np.frombuffer("\n".join(frequencies).encode(), np.uint8),
        zipf=np.round((np.log10(list(frequencies.values())) + 9) * STEPS).astype(np.uint8),
        pair_steps=np.diff(list(pairs), prepend=0).astype(np.uint32),
        affinity=np.round(np.array(list(pairs.values())) * STEPS).astype(np.uint8),
    )
    print(f"{len(frequencies)} words, {len(pairs)} pairs")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
