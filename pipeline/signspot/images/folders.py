"""Finds the images in folders."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterator
from pathlib import Path

from signspot.images.formats import HEAD_BYTES, SUFFIXES, VIDEO_SUFFIXES, is_surely_image


def find_images(path: str | os.PathLike[str], skip: Container[Path] = (), *, videos: bool = False) -> Iterator[str]:
    """The images and PDFs under a folder, by name, with "2" before "10". Any other path is given back as it is.

    Hidden files, links to folders and the resolved folders in `skip` are left out, and so are videos by default.
    """
    try:
        entries = sorted(os.scandir(path), key=_natural_order)
    except OSError:  # a file, or something that reading will explain
        yield os.fspath(path)
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            if Path(entry).resolve() not in skip:
                yield from find_images(entry.path, skip, videos=videos)
        elif _is_image(Path(entry), videos):
            yield entry.path


def _natural_order(entry: os.DirEntry[str]) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", entry.name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], entry.name


def _is_image(path: Path, or_video: bool) -> bool:
    """A video is known by its name alone, since sound and cameras' raw files come in the same containers."""
    named_so = path.suffix.lower() in SUFFIXES or (or_video and path.suffix.lower() in VIDEO_SUFFIXES)
    try:
        if not path.is_file():
            return named_so and not path.exists()  # a broken link is reported; a pipe would wait for ever
        if named_so:
            return True
        with path.open("rb") as file:
            return is_surely_image(file.read(HEAD_BYTES))
    except OSError:
        return named_so
