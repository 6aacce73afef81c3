"""The way of a video: decode, choose frames, read them, follow their words, report each sign."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np

from signspot.images.frames import Frame, Video, VideoSource
from signspot.video.mixed_sources import ReadImages
from signspot.video.reporting import Reporter
from signspot.video.selection import chosen_frames
from signspot.video.sign_pages import moved
from signspot.video.tracking import Shown, Tracker
from signspot_client import BadImageError, Failure, Page, Result
from signspot_client.sources import name_of


def read_video(
    source: VideoSource, read: ReadImages, region: tuple[int, ...], threads: int, stop: threading.Event | None = None
) -> Iterator[Result]:
    """A page for each frame that shows some sign best, or else one empty page. A `Failure` can only come last."""
    name, errors = name_of(source), list[str]()
    try:
        video = Video(source, threads)
    except BadImageError as error:
        yield Failure(name, str(error))
        return
    with closing(video):
        pages = _sign_pages(_read_frames(_until_fault(video, errors, stop), read, region, errors))
        for number, page in enumerate(pages, start=1):
            yield video.capture_at(page.seconds or 0.0).onto(replace(page, source=name, page=number))
    if errors:
        yield Failure(name, errors[-1])


def _until_fault(video: Video, errors: list[str], stop: threading.Event | None) -> Iterator[Frame]:
    try:
        for frame in video.frames():
            if stop and stop.is_set():
                raise CancelledError
            yield frame
    except BadImageError as error:
        errors.append(str(error))


def _read_frames(
    frames: Iterable[Frame], read: ReadImages, region: tuple[int, ...], errors: list[str]
) -> Iterator[tuple[Page, Shown]]:
    """Up to the first that cannot be read. `read` applies `region` itself, so it must then get whole frames."""
    under_way: deque[tuple[Shown, tuple[int, int]]] = deque()

    def pictures() -> Iterator[np.ndarray]:
        for frame, thumbnail, motion, part in chosen_frames(frames, closer_reads=not region):
            pixels, whole = frame.pixels(), (0, 0, *frame.size)
            left, top, right, bottom = part or whole
            box = tuple(map(min, region, frame.size * 2)) or part or whole
            grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
            under_way.append((Shown(frame.seconds, grey, thumbnail, motion, box), (left, top)))
            yield pixels[top:bottom, left:right]

    try:
        for result in read(pictures()):
            shown, corner = under_way.popleft()
            if isinstance(result, Failure):
                raise BadImageError(f"at {shown.seconds:.1f} s: {result.error}")
            height, width = shown.grey.shape
            yield replace(moved(result, corner), width=width, height=height, seconds=shown.seconds), shown
    except BadImageError as error:
        errors.append(str(error))


def _sign_pages(frames: Iterable[tuple[Page, Shown]]) -> Iterator[Page]:
    tracker, reporter = Tracker(), Reporter()
    for page, shown in frames:
        yield from reporter.add(page, tracker.follow(page, shown))
    yield from reporter.finish()
