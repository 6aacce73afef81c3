"""ICDAR's text files: `x1,y1,...,xn,yn[,confidence][,text]` on each line, and a file for each image."""

from __future__ import annotations

import re
from itertools import takewhile

from signspot.labels.entries import words_of
from signspot_client import Word

COORDINATE = re.compile(r"\s*-?(0|[1-9]\d*)(\.\d+)?\s*")
PRICE = re.compile(r"\d{1,3}(,\d{3})+\D*")
CONFIDENCE = re.compile(r"\s*(0\.\d+|1\.0+)\s*")


def has_confidences(rows: list[str]) -> bool:
    """Decided for the whole file, since a sign may say "0.5"."""
    return all(_confidence_field(row.split(",")) for row in rows)


def icdar_words(row: str, with_confidence: bool) -> list[Word]:
    fields = row.split(",")
    count = _confidence_field(fields) if with_confidence else _coordinate_count(fields)
    coordinates, text = [float(field) for field in fields[:count]], ",".join(fields[count + with_confidence :])
    if len(coordinates) < 4:
        raise ValueError("expected x1,y1,...,x4,y4,text")
    if len(coordinates) == 4:  # ICDAR 2013's upright box
        left, top, right, bottom = coordinates
        coordinates = [left, top, right, top, right, bottom, left, bottom]
    text = text.strip().removeprefix("####")  # Total-Text's mark before the text
    if quoted := re.fullmatch(r'"(.*)"', text):
        text = re.sub(r'\\(["\\])', r"\1", quoted[1])
    return words_of(coordinates, text, float(fields[count]) if with_confidence else None)


def _confidence_field(fields: list[str]) -> int:
    """Its position, or 0 if there is none."""
    return next((at for at in range(8, _number_count(fields), 2) if CONFIDENCE.fullmatch(fields[at])), 0)


def _coordinate_count(fields: list[str]) -> int:
    """The text may be a number, and may hold commas: an odd point at the end may be the start of a price."""
    count = _number_count(fields) // 2 * 2
    return count - 2 if count > 8 and count % 4 and PRICE.fullmatch(",".join(fields[count - 2 :]).strip()) else count


def _number_count(fields: list[str]) -> int:
    return len(list(takewhile(COORDINATE.fullmatch, fields)))
