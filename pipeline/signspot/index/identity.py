"""Knows a file by where it lies and by what it holds, however its path was typed."""

from __future__ import annotations

import os
import stat
from functools import cache
from pathlib import Path
from typing import NamedTuple

from signspot_client import BadImageError
from signspot_client.sources import load_bytes


class Stamp(NamedTuple):
    """Cheap to get. While it stays the same, the file is taken to be unchanged."""

    size: int
    times: str  # of the last write and the last change, in nanoseconds: too many digits for many JSON tools


class Content(NamedTuple):
    stamp: Stamp
    sha256: str
    pages: int | None  # 0 if the file is not an image, and None for a video that has not been read to its end


class Origin(NamedTuple):
    """The file that a result was read from. `content` is None for a file that could not be loaded, or a pipe, and in
    results that were saved without an origin."""

    place: str
    content: Content | None


def stamp_of(path: str) -> Stamp | None:
    """None unless it is an ordinary file: a pipe can be read only once, and that is left to the reader."""
    try:
        status = os.stat(path)  # noqa: PTH116  (a Path takes longer to make than the call does)
    except (OSError, ValueError):
        return None
    return Stamp(status.st_size, f"{status.st_mtime_ns} {status.st_ctime_ns}") if stat.S_ISREG(status.st_mode) else None


def content_of(path: str) -> Content | None:
    """None if the file cannot be loaded. The stamp is taken first, so that a later write cannot go unnoticed."""
    import hashlib  # these are slow to import, and a search needs none

    from signspot.images import open_pages
    from signspot.images.formats import HEAD_BYTES, is_video

    if (stamp := stamp_of(path)) is None:
        return None
    try:
        with Path(path).open("rb") as file:
            if is_video(file.read(HEAD_BYTES)):
                file.seek(0)
                return Content(stamp, hashlib.file_digest(file, "sha256").hexdigest(), None)
        data = load_bytes(path)
    except (OSError, BadImageError):
        return None
    try:
        pages = len(open_pages(data))
    except BadImageError:
        pages = 0
    return Content(stamp, hashlib.sha256(data).hexdigest(), pages)


class Places:
    """Gives each file one path, from the index's own folder: an index and its photos can then move together."""

    def __init__(self, index: Path) -> None:
        self._home = Path.cwd() if index.is_fifo() else index.resolve().parent
        self._folder = cache(self._from_home)

    def of(self, source: str) -> str:
        folder, name = os.path.split(source)
        return self._folder(folder) + name

    def file_at(self, place: str) -> str:
        return os.path.normpath(f"{self._home}/{place}" if not os.path.isabs(place) else place)  # noqa: PTH117

    def _from_home(self, folder: str) -> str:
        real = os.path.realpath(folder)
        try:
            path = Path(os.path.relpath(real, self._home)).as_posix()
        except ValueError:  # on another of Windows' drives
            path = Path(real).as_posix()
        return "" if path == "." else f"{path.rstrip('/')}/"
