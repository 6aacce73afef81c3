"""What may be passed as an image, and the limit on its size."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TypeGuard

from signspot_client.errors import BadImageError

Encoded = bytes | str | os.PathLike[str]

MAX_BYTES = 256 * 2**20


def name_of(source: object) -> str:
    """The path as given; an image in memory has no name."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else ""


def load_bytes(source: Encoded) -> bytes:
    if not isinstance(source, bytes):
        try:
            with Path(source).open("rb") as file:
                source = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise BadImageError((error.strerror or str(error)).lower()) from error
    check_length(len(source))
    return source


def check_length(length: int) -> None:
    if length > MAX_BYTES:
        raise BadImageError(f"larger than the limit of {MAX_BYTES >> 20} MiB")


def check_one_page(count: int) -> None:
    if count > 1:
        raise BadImageError(f"the file has {count} pages: use read_all, which gives a result for each")


def is_encoded(source: object) -> TypeGuard[Encoded]:
    """Tells one source from many: a path or bytes could be iterated too, letter by letter."""
    return isinstance(source, bytes | str | os.PathLike)
