"""Lays a result's words over a PDF page, as text that can be found and copied but is not drawn."""

from __future__ import annotations

import codecs
import math
import zlib
from collections.abc import Collection
from typing import Any

import numpy as np
import pikepdf
from pikepdf import Dictionary, Matrix, Name, Operator

from signspot.outputs.pdf.font import DESCENT, EM, WIDTH, InvisibleFont
from signspot.outputs.pdf.placing import Place, places_of
from signspot.outputs.writer import printable
from signspot_client import Page

INVISIBLE = 3  # the rendering mode that neither fills nor strokes
SAME_HEIGHT = 0.5  # in a word's heights

Instruction = tuple[list[Any], str]


def add_text(
    pdf: pikepdf.Pdf,
    sheet: pikepdf.Page,
    font: InvisibleFont,
    page: Page,
    from_pixels: Matrix,
    left_out: Collection[int] = (),
) -> None:
    """`from_pixels` takes the result's coordinates to the sheet's. `left_out` are positions in `page.words`."""
    wanted = (
        [page.words[at] for at in line.words if at not in left_out and page.words[at].text] for line in page.lines
    )
    if not (lines := [words for words in wanted if words]):
        return
    placed = list(zip((printable(word.text) for words in lines for word in words), places_of(lines), strict=True))
    shown: list[Instruction] = []
    for number, (text, place) in enumerate(placed, start=1):
        shown += _word(text, place, font, from_pixels)
        if number < len(placed):
            shown += _space(place, placed[number][1], font, from_pixels)
    instructions = [([], "q"), ([], "BT"), ([INVISIBLE], "Tr"), *shown, ([], "ET"), ([], "Q")]
    content = pikepdf.unparse_content_stream([(operands, Operator(name)) for operands, name in instructions])
    sheet.add_resource(font.object, Name.Font, font.name)
    # First, so that no state which the page's own content leaves behind can move it.
    own = sheet.obj.get(Name.Contents, pikepdf.Array())
    layer = pdf.make_stream(zlib.compress(content), Filter=Name.FlateDecode)
    sheet.obj.Contents = [layer, *(own if isinstance(own, pikepdf.Array) else [own])]


def _word(text: str, place: Place, font: InvisibleFont, from_pixels: Matrix) -> list[Instruction]:
    shown = [([font.encode(text)], "Tj")]
    # pdftotext takes each tilted letter for a word, unless a span states the text. PDFium drops U+FFFD from a span.
    if not place.level and "\ufffd" not in text:
        stated = Dictionary(ActualText=codecs.BOM_UTF16_BE + text.encode("utf-16-be"))
        return [*_fitting(len(text), place, font, from_pixels), ([Name.Span, stated], "BDC"), *shown, ([], "EMC")]
    return [*_fitting(len(text), place, font, from_pixels), *shown]


def _space(before: Place, after: Place, font: InvisibleFont, from_pixels: Matrix) -> list[Instruction]:
    """PDFium sorts all text at about one height from left to right, unless text at another comes between."""
    end, height = before.corner + before.along, max(before.height, after.height)
    ahead, lower = after.corner - end
    if ahead >= 0 or abs(lower) > SAME_HEIGHT * height:
        return [([font.encode(" ")], "Tj")]
    aside = Place(end - (0, 2 * height), np.array([height / 4, 0]), np.array([0, -height]))
    return _word(" ", aside, font, from_pixels)


def _fitting(letters: int, place: Place, font: InvisibleFont, from_pixels: Matrix) -> list[Instruction]:
    """Makes so many letters fill the place."""
    square = Matrix(*place.along, *place.up, *(place.corner + place.up * DESCENT / EM)) @ from_pixels
    size = math.hypot(square.c, square.d)
    matrix = Matrix().scaled(EM / (WIDTH * letters * size), 1 / size) @ square
    return [([font.name, round(size, 2)], "Tf"), ([round(value, 4) for value in matrix.shorthand], "Tm")]
