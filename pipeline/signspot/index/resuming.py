"""Decides what an index keeps and what is read again. It knows nothing of how the index is stored."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache

from signspot.index.identity import Content, Origin, Places, content_of, stamp_of
from signspot_client import Failure, Result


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
            self.sound &= _uncounted(content) == _uncounted(self.content)
            if content and self.content and self.content.pages is None:  # only a video's last page has their number
                self.content = self.content._replace(pages=content.pages)

    def is_all_of(self, content: Content) -> bool:
        if not self.sound or len(set(self.pages)) < len(self.pages):
            return False
        if self.content is None:  # only its path is known, so that is trusted
            return content.pages is not None and content.pages <= len(self.pages)
        return self.content.sha256 == content.sha256 and self.counted(content).pages == len(self.pages)

    def counted(self, content: Content) -> Content:
        """With the number of pages that was saved, if the file does not tell it."""
        return content._replace(pages=self.content.pages) if self.content and content.pages is None else content


def _uncounted(content: Content | None) -> Content | None:
    return content and content._replace(pages=None)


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
            if held[place].counted(content) != held[place].content:
                plan.updated[place] = None, Origin(place, held[place].counted(content))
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
                plan.updated[former] = sources[place], Origin(place, held[former].counted(content))
                continue
            plan.dropped.add(former)
        plan.unread.append(sources[place])
    return plan


def _of_sizes(held: Mapping[str, Held], sizes: set[int]) -> Iterable[tuple[str, Content]]:
    return ((place, file.content) for place, file in held.items() if file.content and file.content.stamp.size in sizes)
