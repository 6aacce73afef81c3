"""Builds invisible.ttf, the font of a searchable PDF: python -m signspot.outputs.fonts.make_invisible

Its one glyph stands for every letter. It has no area, yet spans its whole cell, which viewers mark when it is selected.
"""

from __future__ import annotations

import io

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from signspot.outputs.fonts import INVISIBLE_PATH
from signspot.outputs.pdf.font import ASCENT, DESCENT, EM, NAME, WIDTH


def build() -> bytes:
    pen = TTGlyphPen(None)
    pen.moveTo((0, -DESCENT))
    pen.lineTo((WIDTH, ASCENT))
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "cell": pen.glyph()}
    builder, file = FontBuilder(EM), io.BytesIO()
    builder.updateHead(created=0, modified=0)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord(" "): "cell"})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (WIDTH, 0)))
    builder.setupHorizontalHeader(ascent=ASCENT, descent=-DESCENT)
    builder.setupNameTable({"familyName": NAME, "styleName": "Regular", "psName": NAME})
    builder.setupOS2()
    builder.setupPost()
    builder.save(file)
    return file.getvalue()


if __name__ == "__main__":
    INVISIBLE_PATH.write_bytes(build())
