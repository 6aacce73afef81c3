"""A list of the user's own words."""

from __future__ import annotations

import re
import unicodedata
from pathlib import Path

from signspot.labels.text_files import read_text

# A comma between digits belongs to a number, as in "45,000đ".
SEPARATOR = re.compile(r'[\s\ufeff;"“”]|(?<!\d),|,(?!\d)')


def read_vocabulary(path: Path) -> tuple[str, ...]:
    """The words in their order, each once."""
    words = SEPARATOR.split(unicodedata.normalize("NFC", read_text(path)))
    return tuple(dict.fromkeys(filter(None, words)))
