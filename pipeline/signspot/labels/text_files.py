"""Reads the text files that users give."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from signspot_client.errors import BadOptionError, located

Parsed = TypeVar("Parsed")


def read_text(path: Path) -> str:
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise BadOptionError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise BadOptionError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    if "\0" in text:  # UTF-16 can pass for UTF-8
        raise BadOptionError(f"{path} is not UTF-8 text: save it as UTF-8")
    return text


def parse_lines(path: Path, parse: Callable[[str], Parsed], text: str | None = None) -> list[Parsed]:
    """Applies `parse` to each line that is not blank. Give `text` if the file has been read already."""
    parsed = []
    for number, line in enumerate((read_text(path) if text is None else text).split("\n"), start=1):
        if line.strip():
            with located(f"{path}, line {number}"):
                parsed.append(parse(line))
    return parsed
