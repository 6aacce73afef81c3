"""Builds a database of made-up street photos, and times `signspot find` on it. Needs the [train] extra's wordfreq.

A page has as many signs, lines and words as a real street photo. Its words follow Vietnamese and English frequencies,
with the stock phrases of signs, numbers and misreadings. The photos lie around one city's centre.
"""

from __future__ import annotations

import argparse
import os
import random
import resource
import shlex
import statistics
import string
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate, islice
from pathlib import Path

from signspot.index.database_index import DatabaseIndex
from signspot_client import Block, Line, Location, Page, Word

CENTRE = 10.7725, 106.698
PHRASES = [
    "CÔNG TY TNHH",
    "CỬA HÀNG",
    "NHÀ THUỐC",
    "CÀ PHÊ",
    "PHỞ BÒ",
    "CƠM TẤM",
    "CHO THUÊ",
    "NGÂN HÀNG",
    "ĐƯỜNG NGUYỄN",
    "VINAMILK",
]
PLANTED, PLANTED_EVERY = ["CƠM NIÊU", "BẾP LỬA HỒNG", "ĐT: 0901 234 567"], 100_000
NEAR = f"--near {CENTRE[0]},{CENTRE[1]}"
QUERIES = [
    "'com bep lua'",
    "'+84 90 123 4567'",
    "beplua",
    "'cong ty tnhh xyzzy'",
    "phở --limit 20",
    "'cong ty' --limit 20",
    "'thanh nguyen co' --limit 20",
    "'ng th' --limit 20",
    "vinamlik --limit 20",
    f"'ca phe' {NEAR},200",
    f"'cong ty' {NEAR},1500 --limit 20",
    f"'cong ty' {NEAR},5000 --limit 20",
    f"t {NEAR},30",
    "phở",
]


def pages(seed: int = 0) -> Iterator[Page]:
    from wordfreq import get_frequency_dict

    rng, shares = random.Random(seed), {"vi": 0.85, "en": 0.15}
    known = [
        (w, share * f) for code, share in shares.items() for w, f in islice(get_frequency_dict(code).items(), 50_000)
    ]
    words, totals = [word.upper() for word, _ in known], list(accumulate(frequency for _, frequency in known))

    def word() -> str:
        text, luck = rng.choices(words, cum_weights=totals)[0], rng.random()
        if luck < 0.1:
            at = rng.randrange(len(text))
            return text[:at] + rng.choice(string.ascii_uppercase) + text[at + 1 :]
        return str(rng.randrange(500)) if luck < 0.17 else text

    def line() -> str:
        if (luck := rng.random()) < 0.04:
            return f"ĐT: 09{rng.randrange(100):02} {rng.randrange(1000):03} {rng.randrange(1000):03}"
        return " ".join([rng.choice(PHRASES)] * (luck < 0.14) + [word() for _ in range(rng.choice((1, 1, 2, 3, 5)))])

    for number in range(sys.maxsize):
        signs = [[line() for _ in range(rng.choice((1, 1, 2, 4)))] for _ in range(rng.randint(1, 6))]
        place = Location(*(round(rng.gauss(degrees, 0.05), 7) for degrees in CENTRE))
        yield page_of(f"photos/{number // 1000}/{number}.jpg", signs + [PLANTED] * (number % PLANTED_EVERY == 7), place)


def page_of(source: str, signs: list[list[str]], place: Location) -> Page:
    words: list[Word] = []
    lines: list[Line] = []
    blocks = []
    for sign in signs:
        for text in sign:
            top, first = 50 * len(lines), len(words)
            outline = (10, top), (600, top), (600, top + 20 + len(text) % 20), (10, top + 20 + len(text) % 20)
            words += [Word(part, 0.95, outline) for part in text.split()]
            lines.append(Line(text, outline, tuple(range(first, len(words))), 0.95))
        blocks.append(Block(outline, tuple((line,) for line in range(len(lines) - len(sign), len(lines)))))
    return Page(source, 1, 1280, 960, tuple(words), tuple(lines), tuple(blocks), place, "2025-03-01T09:30:00+07:00")


def build(path: Path, count: int) -> None:
    print("| Pages | Seconds, without making them up | Memory, MB | File, MB |\n|---|---|---|---|")
    made, spent = pages(), 0.0
    with closing(DatabaseIndex(path)) as index:
        for done in range(100, count + 1, 100):
            batch, started = list(islice(made, 100)), time.process_time()
            for page in batch:
                index.put(page)
            spent += time.process_time() - started
            if done % (count // 10) == 0:
                memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                print(f"| {done:,} | {spent:.0f} | {memory:.0f} | {path.stat().st_size / 1e6:.0f} |", flush=True)


def timed(query: str, index: Path) -> tuple[float, int]:
    command = [sys.executable, "-m", "signspot", "find", *shlex.split(query), str(index)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    matches = sum(1 for _ in process.stdout or ())
    _, status, used = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != (not matches):
        sys.exit(f"signspot find {query} failed")
    return used.ru_utime + used.ru_stime, matches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path, help="built unless it exists")
    parser.add_argument("--pages", type=int, default=1_000_000, help="a multiple of 1,000")
    args = parser.parse_args()
    if not args.index.exists():
        build(args.index, args.pages)
    print("\n| `signspot find` | Matches | Seconds |\n|---|---|---|")
    for query in QUERIES:
        runs = [timed(query, args.index) for _ in range(3)]
        print(f"| `{query}` | {runs[0][1]:,} | {statistics.median(run[0] for run in runs):.2f} |", flush=True)


if __name__ == "__main__":
    main()
