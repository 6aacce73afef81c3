"""A subset of Be Vietnam Pro (see OFL.txt) for drawing what the recognizers write."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from PIL import ImageFont

FONT_PATH = Path(__file__).with_name("BeVietnamPro-SemiBold.ttf")
INVISIBLE_PATH = Path(__file__).with_name("invisible.ttf")  # see make_invisible.py
_STAND_INS = str.maketrans({"№": "No", "™": "TM"})


def drawable(text: str) -> str:
    """With the two signs that the font lacks spelt out."""
    return text.translate(_STAND_INS)


@lru_cache(maxsize=64)
def font(size: int) -> ImageFont.FreeTypeFont:
    # The basic layout is enough for NFC text, and draws the same whichever libraries the machine has.
    return ImageFont.truetype(FONT_PATH, size, layout_engine=ImageFont.Layout.BASIC)
