"""Finds which entries of the members speak of the same image, when each names it in its own way."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from pathlib import PureWindowsPath

from signspot.images.formats import SUFFIXES
from signspot.labels.entries import Entry
from signspot_client import BadOptionError

Group = list[tuple[int, Entry]]  # each entry with the number of its member


def match(members: list[list[Entry]]) -> list[dict[int, Entry]]:
    """For each page of each image, its entries by member.

    Names are compared without suffix and folders. Only where a member has two such images is more of the path used.
    """
    groups: dict[tuple[str, int], Group] = defaultdict(list)
    for member, entries in enumerate(members):
        for entry in entries:
            groups[_clues(entry)[0], entry.page].append((member, entry))
    return [dict(part) for group in groups.values() for part in _told_apart(group, 1)]


def _told_apart(group: Group, depth: int) -> list[Group]:
    if len(dict(group)) == len(group):
        return [group]
    parts: dict[str | None, Group] = defaultdict(list)
    for member, entry in group:
        clues = _clues(entry)
        parts[clues[depth] if depth < len(clues) else None].append((member, entry))
    if depth == 1:  # the suffix, which some members do not know
        suffixes = parts.keys() - {""}
        if len(suffixes) < 2 or "" in parts:
            return _told_apart(group, 2)
    elif None in parts and not _is_clear(parts[None], group):
        names = ", ".join(dict.fromkeys(entry.source for _, entry in group))
        raise BadOptionError(f"cannot tell which of these are the same image, or one is given twice: {names}")
    return [found for part in parts.values() for found in _told_apart(part, depth + 1)]


def _is_clear(bare: Group, group: Group) -> bool:
    """An entry with no more folders is clear only if its member is the one that also has the deeper ones."""
    deeper = {member for member, entry in group if all(entry is not other for _, other in bare)}
    return len(dict(bare)) == len(bare) and dict(bare).keys() <= deeper


def _clues(entry: Entry) -> list[str]:
    """The stem, the suffix, then the folders from the innermost out."""
    path = PureWindowsPath(unicodedata.normalize("NFC", entry.source))  # parts at either kind of slash
    stem, suffix = (path.stem, path.suffix) if path.suffix.lower() in SUFFIXES else (path.name, "")
    return [stem, suffix, *reversed(path.parts[:-1])]
