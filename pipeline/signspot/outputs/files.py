"""The files that results are written to. None is ever overwritten."""

from __future__ import annotations

import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path, PurePath
from typing import BinaryIO

from signspot_client import BadOptionError, Page

MAX_NAME_BYTES = 220  # leaves room for a page, a number and a suffix within the usual 255


def is_device(path: Path) -> bool:
    """Such as a pipe or /dev/null, which is written to as it is."""
    return path.exists() and not path.is_file()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other runs from writing to `path`. The lock is a file beside it, and so holds when `path` is replaced."""
    import filelock  # slow to import

    real = path.resolve()
    real.parent.mkdir(parents=True, exist_ok=True)
    marker = real.with_name(f".{real.name}.lock")
    try:
        lock = filelock.FileLock(marker).acquire(blocking=False)
    except filelock.Timeout:
        raise BadOptionError(f"another run is writing to {path}: wait for it to end, or name another file") from None
    with lock:
        try:
            yield
        finally:
            # Safe while it is held: filelock does not take a file that has lost its name. Windows refuses.
            with suppress(OSError):
                marker.unlink()


class OutputFolder:
    """Gets a file for each page. Repeats the folders of the inputs, below the deepest one that holds them all."""

    def __init__(self, folder: Path, sources: Iterable[str]) -> None:
        self._folder = folder
        self._subfolders = below_common_root({_absolute(source).parent for source in sources})
        folder.mkdir(parents=True, exist_ok=True)

    def save(self, page: Page, suffix: str, content: bytes) -> None:
        with self.new_file(page.source, page.page, suffix) as file:
            file.write(content)

    @contextmanager
    def new_file(self, source_name: str, page: int, suffix: str) -> Iterator[BinaryIO]:
        """Page 2 of a/b.pdf goes to a/b.pdf.page2 and the suffix. The file gets its name only when it is whole."""
        source = _absolute(source_name)
        folder = self._folder.joinpath(*self._subfolders[source.parent])
        folder.mkdir(parents=True, exist_ok=True)
        name = os.fsencode(source.name)[:MAX_NAME_BYTES].decode(errors="ignore")
        name += "" if page == 1 else f".page{page}"
        draft = folder / f".{secrets.token_hex(8)}.new"
        try:
            with draft.open("wb") as file:
                yield file
            draft.replace(_claim(folder, name, suffix))
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(folder / f"{name}{suffix}")) from error
        finally:
            draft.unlink(missing_ok=True)


def below_common_root(folders: Iterable[PurePath]) -> dict[PurePath, tuple[str, ...]]:
    """The parts of each absolute folder after those that all share. Windows' drives become folders: C, D."""
    parts = {folder: (*re.findall(r"[\w$][\w.$ -]*", folder.drive), *folder.parts[1:]) for folder in folders}
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*parts.values(), strict=False))))
    return {folder: own[shared:] for folder, own in parts.items()}


def _claim(folder: Path, name: str, suffix: str) -> Path:
    """A name that is taken gets a number."""
    paths = (folder / f"{name}{'' if copy == 1 else f'-{copy}'}{suffix}" for copy in count(1))
    while True:
        with suppress(FileExistsError):
            (path := next(paths)).touch(exist_ok=False)
            return path


def _absolute(source: str) -> Path:
    """With no ".." left in it, so that an output cannot leave its folder."""
    return Path(os.path.normpath(Path.cwd() / ("stdin" if source in ("", "-") else source)))
