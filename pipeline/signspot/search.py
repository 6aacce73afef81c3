"""Finds a name in results, whatever its accents, case, spaces and punctuation."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate

from signspot_client import Line, Page


def tokens(text: str) -> list[str]:
    """Runs of letters and digits, in lower case and without accents. report.js does the same to a query."""
    letters = unicodedata.normalize("NFD", text.lower().replace("đ", "d").replace("ð", "d"))
    return re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters))


def matching_lines(page: Page, query: str) -> list[Line]:
    """The lines that hold the query. It starts where a word does, and may run on into the next line."""
    wanted = "".join(tokens(query))
    found = [(token, number) for number, line in enumerate(page.lines) for token in tokens(line.text)]
    letters = "".join(token for token, _ in found)
    starts = [0, *accumulate(len(token) for token, _ in found)]
    numbers: set[int] = set()
    for first, start in enumerate(starts[:-1]):
        if wanted and letters.startswith(wanted, start):
            numbers.update(number for _, number in found[first : bisect_right(starts, start + len(wanted) - 1)])
    return [page.lines[number] for number in sorted(numbers)]
