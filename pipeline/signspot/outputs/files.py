"""A folder that gets a file for each page, and in which nothing is ever overwritten."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from signspot_client import Page

MAX_NAME_BYTES = 220  # leaves room for a page, a number and a suffix within the usual 255


class OutputFolder:
    """Repeats the folders of the inputs, below the deepest one that holds them all."""

    def __init__(self, folder: Path, sources: Iterable[str]) -> None:
        self._folder = folder
        self._root = os.path.commonpath({_absolute(source).parent for source in sources} or {Path.cwd()})
        folder.mkdir(parents=True, exist_ok=True)

    def save(self, page: Page, suffix: str, content: bytes) -> None:
        """Page 2 of a/b.pdf goes to a/b.pdf.page2 and the suffix. A name that is taken gets a number."""
        source = _absolute(page.source)
        folder = self._folder / source.parent.relative_to(self._root)
        folder.mkdir(parents=True, exist_ok=True)
        name = os.fsencode(source.name)[:MAX_NAME_BYTES].decode(errors="ignore")
        name += "" if page.page == 1 else f".page{page.page}"
        for copy in count(1):
            path = folder / f"{name}{'' if copy == 1 else f'-{copy}'}{suffix}"
            with suppress(FileExistsError), path.open("xb") as file:
                file.write(content)
                return


def _absolute(source: str) -> Path:
    """With no ".." left in it, so that an output cannot leave its folder."""
    return Path(os.path.normpath(Path.cwd() / ("stdin" if source in ("", "-") else source)))
