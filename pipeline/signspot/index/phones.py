"""Telephone numbers. One without a country code is taken to be Vietnamese."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import phonenumbers

REGION = "VN"
# Without one of these starts, a price of 350.000.000 would pass for a mobile number.
START = re.compile(r"\+|0|84|1[89]00")
RUN = re.compile(r"\+?[0-9](?:[ .()\u2010-\u2015-]{0,3}[0-9])*")  # groups of digits, perhaps of several numbers
GROUP = re.compile(r"\+?[0-9]+")
LEAST_DIGITS, MOST_DIGITS = 8, 17
LEAST_WITHOUT_PREFIX = 7  # fewer digits than these, with no 0 or country code before them, could be anything


class Dialled(NamedTuple):
    """A number in a query."""

    spellings: tuple[str, ...]  # the digits by which a sign may give it
    complete: bool
    other_text: str


def numbers_in(line: str) -> Iterator[str]:
    """The valid ones, in E.164. The library's own matcher loses numbers that only a space parts."""
    for run in RUN.findall(line):
        groups, first = GROUP.findall(run), 0
        while first < len(groups):
            number, length = _first_number(groups[first : first + MOST_DIGITS])
            first += length
            if number:
                yield number


def dialled_in(query: str) -> Dialled | None:
    """The query's longest run of digits, if it is a telephone number or the start of one."""
    typed = max(RUN.findall(query), key=len, default="")
    digits = "".join(GROUP.findall(typed))
    if not (number := _parsed(digits)):
        return None
    complete = phonenumbers.is_valid_number(number)
    if not (complete or digits.startswith(("+", "0"))):
        return None
    country, own = str(number.country_code), phonenumbers.national_significant_number(number)
    trunk = phonenumbers.ndd_prefix_for_region(phonenumbers.region_code_for_country_code(int(country)), True) or ""
    own = own.removeprefix(trunk) if not complete else own  # the library leaves it on a number that is cut short
    prefixes = [trunk, country, country + trunk, f"0{country}", f"00{country}"]
    prefixes += [""] * (len(own) >= LEAST_WITHOUT_PREFIX)
    spellings = dict.fromkeys([digits.lstrip("+"), *(prefix + own for prefix in prefixes)])
    return Dialled(tuple(spellings), complete, query.replace(typed, " ", 1)) if len(own) > 1 else None


def _first_number(groups: list[str]) -> tuple[str | None, int]:
    """The number that starts with the first group, and how many groups to move on by."""
    digits = ""
    for length, group in enumerate(groups if START.match(groups[0]) else (), start=1):
        digits += group
        number = _parsed(digits) if LEAST_DIGITS <= len(digits) <= MOST_DIGITS else None
        if number and phonenumbers.is_valid_number(number) and _is_whole(digits, number):
            return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164), length
    return None, 1


def _is_whole(digits: str, number: phonenumbers.PhoneNumber) -> bool:
    """845.000.000 is valid only as a mobile number that has lost its 0."""
    return not digits.startswith("84") or digits != str(number.national_number)


def _parsed(digits: str) -> phonenumbers.PhoneNumber | None:
    try:
        return phonenumbers.parse(digits, REGION)
    except phonenumbers.NumberParseException:
        return None
