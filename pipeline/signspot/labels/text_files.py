"""Reads a text file that a user gives."""

from __future__ import annotations

from pathlib import Path

from signspot_client import BadOptionError


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise BadOptionError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise BadOptionError(f"{path} is not UTF-8 text: save it as UTF-8") from error
