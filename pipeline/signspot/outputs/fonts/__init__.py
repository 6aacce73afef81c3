"""A subset of Be Vietnam Pro (see OFL.txt) that has every letter the recognizers write."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from PIL import ImageFont

FONT_PATH = Path(__file__).with_name("BeVietnamPro-SemiBold.ttf")


@lru_cache(maxsize=64)
def font(size: int) -> ImageFont.FreeTypeFont:
    # The basic layout is enough for NFC text, and draws the same whichever libraries the machine has.
    return ImageFont.truetype(FONT_PATH, size, layout_engine=ImageFont.Layout.BASIC)
