"""ICDAR's text files, and those made after them: `x1,y1,...,xn,yn[,confidence][,text]`, a file for each image.

The text may be a number and may hold commas, so one line cannot say where its coordinates end. That is decided for a
whole set of files at once.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from signspot.labels.regions import Region, box_points, points_of

TEXT_MARK = "####"  # CTW1500 and Total-Text put it before the text, which settles where that starts
NUMBER = re.compile(r"\s*[-+]?\d+(\.\d*)?(e[-+]?\d+)?\s*", re.IGNORECASE)
LEADING_ZERO = re.compile(r"\s*0\d")  # the "000" of a price
PRICE = re.compile(r"\d{1,3}(,\d{3})+[^,\d]*")
QUOTED = re.compile(r'"(.*)"')
BOX, QUAD = 4, 8  # coordinates


class _Row:
    def __init__(self, line: str) -> None:
        self.fields = line.split(",")
        self.numbers = len(list(takewhile(NUMBER.fullmatch, self.fields)))
        self.paired = self.numbers // 2 * 2
        self.rest = self.text_from(self.numbers)
        self.marked = self.rest.startswith(TEXT_MARK) and self.rest != TEXT_MARK

    def text_from(self, position: int) -> str:
        return ",".join(self.fields[position:]).strip()

    def price_at(self, position: int) -> bool:
        return bool(PRICE.fullmatch(self.text_from(position)))

    def confidence_position(self, first: int) -> int | None:
        """After the last whole point. A fraction is the best sign of one; next a 0 or a 1; last, a number left over."""
        places = [at for at in range(first, self.numbers, 2) if not LEADING_ZERO.match(self.fields[at])]
        in_range = [at for at in places if 0 <= float(self.fields[at]) <= 1]
        fractions = [at for at in in_range if not self.fields[at].strip().isdigit()]
        left_over = [at for at in places if at == self.numbers - 1 and not re.match(r"\d|$", self.text_from(at + 1))]
        return next((found[-1] for found in (fractions, in_range, left_over) if found), None)

    def shows_confidence(self, position: int) -> bool:
        """Unlike the 1 of "1,200,000", or a sign that says "1"."""
        return not self.fields[position].strip().isdigit() or not re.match(r"\d|$", self.text_from(position + 1))


@dataclass(frozen=True)
class IcdarDialect:
    """How one set of files is written."""

    coordinates: int | None  # on every line, or None for polygons of any length
    confidences: bool
    rails: bool  # each point along the top has one along the bottom
    texts: bool  # False for a detector's bare polygons
    quoted: bool  # every text is
    padded: bool  # most texts end in a comma

    @classmethod
    def of(cls, files: Mapping[Path, str], results: bool = False) -> IcdarDialect:
        """`files` holds each file's text. Only a spotter's `results` may have confidences."""
        rows = [_Row(line) for text in files.values() for line in text.split("\n") if line.strip()]
        # ICDAR 2013 has upright boxes, of two corners.
        boxes = all(row.numbers < QUAD for row in rows) and any(row.paired == BOX for row in rows)
        placed = [(row, at) for row in rows if (at := row.confidence_position(BOX if boxes else QUAD))]
        # Not every line need show one: a line with a bad confidence must be refused, not turn the others into text.
        mostly = len(placed) > len(rows) / 2 and any(row.shows_confidence(at) for row, at in placed)
        surely = any(
            row.fields[at].strip().startswith("0.") and row.rest and at == row.numbers - 1 for row, at in placed
        )
        confidences = results and (mostly or surely)
        longer = [row for row in rows if row.paired > QUAD]
        quads = (all(path.name.startswith("gt_") for path in files) and len(longer) <= len(rows) / 10) or (
            all(row.numbers >= QUAD for row in rows) and all(row.price_at(QUAD) for row in longer)
        )
        return cls(
            coordinates=BOX if boxes else QUAD if quads and not confidences else None,
            confidences=confidences,
            rails=all(row.paired % 4 == 0 or row.marked or row.price_at(row.paired - 2) for row in rows),
            texts=any(row.paired < len(row.fields) for row in rows),
            quoted=all(QUOTED.fullmatch(row.rest) for row in rows),
            padded=sum(row.rest.endswith(",") for row in rows) > max(len(rows) / 2, 1),
        )

    def parse(self, line: str) -> Region:
        row = _Row(line)
        count = self._coordinate_count(row)
        one_missing = count == QUAD - 2 and count < row.numbers < len(row.fields)
        if one_missing or not 0 < count <= row.numbers:
            raise ValueError("expected x1,y1,...,x4,y4,text")
        if self.padded and row.rest.endswith(",") and not row.marked:
            raise ValueError(
                f"most texts end in a comma: remove a spreadsheet's empty cells, or start with {TEXT_MARK}"
            )
        points = points_of(row.fields[:count])
        confidence = float(row.fields[count]) if self.confidences else None
        text = self._plain(row.text_from(count + self.confidences))
        return Region(box_points(*points.flat) if self.coordinates == BOX else points, text, confidence)

    def _coordinate_count(self, row: _Row) -> int:
        if self.confidences:
            if (position := row.confidence_position(self.coordinates or QUAD)) is None:
                raise ValueError("it has no confidence after its points, though other lines have")
            return position
        if row.marked:
            return row.numbers
        if self.coordinates:
            return self.coordinates
        if row.paired <= QUAD:
            return row.paired
        ends_in_text = self.texts and row.paired == len(row.fields)
        odd_point_starts_price = self.rails and row.paired % 4 and row.price_at(row.paired - 2)
        return row.paired - 2 if ends_in_text or odd_point_starts_price else row.paired

    def _plain(self, text: str) -> str:
        """Quotation marks are the text's own, unless the whole set has them or they shield a comma, as in CSV."""
        if text.startswith(TEXT_MARK) and text != TEXT_MARK:
            return text.removeprefix(TEXT_MARK)
        if (inner := QUOTED.fullmatch(text)) and (self.quoted or "," in text):
            return re.sub(r'\\(["\\])|"(")', r"\1\2", inner[1])
        return text
