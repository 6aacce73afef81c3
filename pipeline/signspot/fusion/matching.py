"""Finds which entries of the members speak of the same image, when each names it in its own way."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Container
from pathlib import PureWindowsPath
from typing import NamedTuple

from signspot.fusion.entries import Entry
from signspot_client import BadOptionError


class _Named(NamedTuple):
    member: int
    entry: Entry
    clues: list[str]


Group = list[_Named]


def match(members: list[list[Entry]], suffixes: Container[str]) -> list[dict[int, Entry]]:
    """For each page of each image, its entries by member.

    Names are compared without their folders and their `suffixes`. Only where a member has two such images is more of
    the path used.
    """
    groups: dict[tuple[str, int], Group] = defaultdict(list)
    for member, entries in enumerate(members):
        for entry in entries:
            clues = _clues(entry, suffixes)
            groups[clues[0], entry.page].append(_Named(member, entry, clues))
    return [_by_member(part) for group in groups.values() for part in _told_apart(group, 1)]


def best_name(entries: list[Entry]) -> str:
    """signspot's own results have the path as it was given; other members often have less of it."""
    return max(entries, key=lambda entry: (entry.size is not None, len(entry.source), entry.source)).source


def _by_member(group: Group) -> dict[int, Entry]:
    return {named.member: named.entry for named in group}


def _told_apart(group: Group, depth: int) -> list[Group]:
    if len(_by_member(group)) == len(group):
        return [group]
    parts: dict[str | None, Group] = defaultdict(list)
    for named in group:
        parts[named.clues[depth] if depth < len(named.clues) else None].append(named)
    if depth == 1:  # the suffix, which some members do not know
        suffixes = parts.keys() - {""}
        if len(suffixes) < 2 or "" in parts:
            return _told_apart(group, 2)
    elif None in parts and not _is_clear(parts[None], group):
        names = ", ".join(dict.fromkeys(named.entry.source for named in group))
        raise BadOptionError(f"cannot tell which of these are the same image, or one is given twice: {names}")
    return [found for part in parts.values() for found in _told_apart(part, depth + 1)]


def _is_clear(bare: Group, group: Group) -> bool:
    """An entry with no more folders is clear only if its member is the one that also has the deeper ones."""
    deeper = {named.member for named in group if all(named is not other for other in bare)}
    return len(_by_member(bare)) == len(bare) and _by_member(bare).keys() <= deeper


def _clues(entry: Entry, suffixes: Container[str]) -> list[str]:
    """The stem, the suffix, then the folders from the innermost out."""
    path = PureWindowsPath(unicodedata.normalize("NFC", entry.source))  # parts at either kind of slash
    stem, suffix = (path.stem, path.suffix) if path.suffix.lower() in suffixes else (path.name, "")
    return [stem, suffix, *reversed(path.parts[:-1])]
