"""Shows a fault in a recipe or a data set as a message."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from signspot_client.errors import BadOptionError


@contextmanager
def as_message() -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        raise BadOptionError(str(error)) from error
