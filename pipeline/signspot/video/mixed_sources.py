"""Reads images and videos as they come, through anything that reads images: the embedded reader or a client."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

from signspot.images.sources import is_video_source
from signspot_client import Result

ReadImages = Callable[[Iterable[Any]], Iterator[Result]]


def read_sources(
    sources: Iterable[Any], read: ReadImages, region: tuple[int, ...], threads: int, stop: threading.Event | None = None
) -> Iterator[Result]:
    """`read` gets each run of images as it is, and a video's frames as RGB arrays. `threads` decode a video."""
    for are_videos, run in groupby(sources, is_video_source):
        if not are_videos:
            yield from read(run)
            continue
        from signspot.video.reading import read_video  # slow to import

        for video in run:
            yield from read_video(video, read, region, threads, stop)
