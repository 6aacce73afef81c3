"""Tells amounts from words, since a column of amounts is the surest sign of a table."""

from __future__ import annotations

import re

_LETTER = r"[^\W\d_]"
_NO_LETTERS = r"[\W\d_]"
# A currency may come first, and a short unit last: RM 6.50, 45.000đ/dĩa, 2 kg. "1. Phở" is a numbered item.
_AMOUNT = re.compile(
    rf"\W*(?:{_LETTER}{{1,3}} ?)?\d(?!\d?[.)] ?{_LETTER}{{2}})(?:{_NO_LETTERS}|(?<=\d){_LETTER}(?!{_LETTER}))*+"
    rf"(?:{_LETTER}{{1,5}}(?: ?/ ?{_LETTER}{{1,5}})?\W*)?"
)
_TELEPHONE = re.compile(r"\(?[+0](?:\d[ .)-]{0,2}){8,}")


def is_amount(text: str) -> bool:
    """A price, a count, a date or a page number."""
    return _AMOUNT.fullmatch(text) is not None and not _TELEPHONE.fullmatch(text)
