"""Decides what an index keeps and what is read again. It knows nothing of how the index is stored."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from signspot.index.identity import Content, Places, content_of, stamp_of
from signspot_client import Failure, Result


class Origin(NamedTuple):
    """The file that a result was read from. `content` is None for a file that could not be loaded, or a pipe, and in
    results that were saved without an origin."""

    place: str
    content: Content | None


@dataclass(slots=True)
class Held:
    """What an index has of one file."""

    content: Content | None
    pages: list[int] = field(default_factory=list)
    sound: bool = True  # no failure, and all from the same content

    def add(self, result: Result, content: Content | None) -> None:
        if isinstance(result, Failure):
            self.sound = False
        else:
            self.pages.append(result.page)
            self.sound &= content == self.content

    def is_all_of(self, content: Content) -> bool:
        if self.content is None:  # only its path is known, so that is trusted
            return self.sound and content.pages <= len(set(self.pages)) == len(self.pages)
        same = self.content.sha256 == content.sha256
        return same and self.sound and content.pages == len(set(self.pages)) == len(self.pages)


@dataclass
class Plan:
    """All keys are places in the index as it is now."""

    unread: list[str] = field(default_factory=list)  # sources, in the order given
    dropped: set[str] = field(default_factory=set)
    updated: dict[str, tuple[str | None, Origin]] = field(default_factory=dict)  # with a new source if it has moved
    out_of_reach: set[str] = field(default_factory=set)  # their pages stay, and a failure to load them is not saved


def plan_resume(held: Mapping[str, Held], sources: Mapping[str, str], places: Places) -> Plan:
    """`sources` are by place. A file is loaded only if its stamp has changed, or if it may be one that was moved."""
    plan, loaded = Plan(), cache(content_of)

    def content_now(place: str) -> Content | None:
        path, known = places.file_at(place), held[place].content if place in held else None
        return known if known and known.stamp == stamp_of(path) else loaded(path)

    unsettled = []
    for place in sources:
        if place not in held:
            unsettled.append(place)
        elif (content := content_now(place)) is None and held[place].pages:
            plan.out_of_reach.add(place)
            unsettled.append(place)
        elif content and held[place].is_all_of(content):
            if content != held[place].content:
                plan.updated[place] = None, Origin(place, content)
        else:
            plan.dropped.add(place)
            unsettled.append(place)

    stamps = {place: stamp for place in unsettled if (stamp := stamp_of(places.file_at(place)))}
    # Results whose file has left its place. If it is still there, a file with the same content is a copy.
    vacated: dict[str, list[str]] = defaultdict(list)
    sizes = set()
    for place, was in _of_sizes(held, {stamp.size for stamp in stamps.values()}):
        if (content := content_now(place)) is None or content.sha256 != was.sha256:
            vacated[was.sha256].append(place)
            sizes.add(was.stamp.size)

    for place in unsettled:
        content = content_now(place) if place in stamps and stamps[place].size in sizes else None
        if content and vacated[content.sha256]:
            former = vacated[content.sha256].pop()
            plan.out_of_reach.discard(former)
            if held[former].is_all_of(content):
                plan.dropped.discard(former)
                plan.updated[former] = sources[place], Origin(place, content)
                continue
            plan.dropped.add(former)
        plan.unread.append(sources[place])
    return plan


def _of_sizes(held: Mapping[str, Held], sizes: set[int]) -> Iterable[tuple[str, Content]]:
    return ((place, file.content) for place, file in held.items() if file.content and file.content.stamp.size in sizes)
