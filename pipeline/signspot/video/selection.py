"""Chooses the frames to read: those that show something new. It needs no result, so reading can lag behind it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from signspot.images.frames import Frame
from signspot.video.motion import LEAST_CONTRAST, UNBROKEN, Motion, Shift, contrast, inside

THUMBNAIL_PIXELS = 130_000
STEP = 0.06  # seconds between the frames that motion is measured on, unless it breaks off between them
CELL = 8  # pixels of a thumbnail
# Shares of the picture. It is fresh where it has come into view or closer, and changed where it looks different.
MUCH_FRESH, OVERDUE, SOME_FRESH, MUCH_CHANGED = 0.3, 0.5, 0.03, 0.01
# Seconds from one read to the next: when most corners are lost, when much has changed, and when anything is new.
SOONEST, SOON, LATER = 0.25, 0.5, 1.0
CHEAP = 12  # frames; a read after so many adds little to the cost, and gives each word more votes
BLURRED = 0.7  # of the sharpest recent frame's sharpness; such a frame is passed over for up to `SOONEST`
RECENT = 8  # steps

Box = tuple[int, int, int, int]


class Chosen(NamedTuple):
    frame: Frame
    thumbnail: np.ndarray
    motion: Motion | None  # since the frame that was chosen before; None after a cut
    part: Box | None  # if only this is to be read: a smaller picture is seen at a larger scale, which finds small words


def chosen_frames(frames: Iterable[Frame], closer_reads: bool = True) -> Iterator[Chosen]:
    """The first frame is always one. Without `closer_reads`, each is read whole."""
    selector, passed = None, list[Frame]()
    for frame in frames:
        if selector is None:
            selector = _Selector(frame, closer_reads)
            yield selector.chosen
            continue
        if frame.seconds - (passed[-1] if passed else selector.frame).seconds >= SOON:
            yield from selector.linger(passed)
            passed = []
        passed.append(frame)
        if not 0 < frame.seconds - selector.frame.seconds < STEP or len(passed) >= RECENT:
            yield from selector.step(passed)
            passed = []
    if selector:
        yield from selector.step(passed) if passed else ()
        yield from selector.last_chance()


class _Selector:
    chosen: Chosen  # the latest
    _motion: Motion  # since then
    _frames: int  # since then
    _unread: Shift  # up to then, from the last frame that was read whole
    _due_since: float | None

    def __init__(self, frame: Frame, closer_reads: bool) -> None:
        self._closer_reads = closer_reads
        self._sharpness: deque[float] = deque(maxlen=RECENT)
        self._start_shot(frame, frame.thumbnail(THUMBNAIL_PIXELS))

    def step(self, frames: list[Frame]) -> Iterator[Chosen]:
        """To the last of `frames`."""
        thumbnail = frames[-1].thumbnail(THUMBNAIL_PIXELS)
        if motion := self._motion.continued(thumbnail):
            self.frame, self._thumbnail, self._motion = frames[-1], thumbnail, motion
            self._frames += len(frames)
            fresh = self._fresh()
            needed = self._is_needed(fresh)
            if self._is_sharp_or_overdue(needed or (fresh >= MUCH_FRESH / 2 and self._frames >= CHEAP), fresh):
                closer = self._closer_reads and not (needed or self.chosen.part)
                yield self._choose(motion, self._middle() if closer else None)
        elif len(frames) > 1:
            for frame in frames:
                yield from self.step([frame])
        else:
            yield from self.last_chance()
            self._start_shot(frames[0], thumbnail)
            yield self.chosen

    def linger(self, frames: list[Frame]) -> Iterator[Chosen]:
        """On the latest frame, which stays in view for long: a screen recording has no frames while nothing moves."""
        yield from self.step(frames) if frames else ()
        if self._changed():
            yield self._choose(self._motion)

    def last_chance(self) -> Iterator[Chosen]:
        """At the end of a shot."""
        if self._has_anything_new(self._fresh()):
            yield self._choose(self._motion)

    def _start_shot(self, frame: Frame, thumbnail: np.ndarray) -> None:
        self.frame, self._thumbnail = frame, thumbnail
        self._sharpness.clear()
        self._choose(None)

    def _choose(self, motion: Motion | None, part: Box | None = None) -> Chosen:
        self.chosen = Chosen(self.frame, self._thumbnail, motion, part)
        self._motion = Motion.starting_at(self._thumbnail, motion)
        self._unread = motion.camera if motion and part else Shift()
        self._due_since, self._frames = None, 0
        return self.chosen

    def _middle(self) -> Box:
        """The half of the frame through which everything passes on the camera's way."""
        (width, height), centre = self.frame.size, complex(*self._thumbnail.shape[::-1]) / 2
        way = complex(self._motion.camera(centre)) - centre
        x, y = (width // 4, 0) if abs(way.real) >= abs(way.imag) else (0, height // 4)
        return x, y, width - x, height - y

    def _is_sharp_or_overdue(self, due: bool, fresh: float) -> bool:
        self._sharpness.append(cv2.norm(cv2.Laplacian(self._thumbnail, cv2.CV_16S), cv2.NORM_L2))
        if not due:
            self._due_since = None
            return False
        self._due_since = self._due_since or self.frame.seconds
        sharp = self._sharpness[-1] >= BLURRED * max(self._sharpness)
        return sharp or fresh >= OVERDUE or self.frame.seconds - self._due_since >= SOONEST

    def _is_needed(self, fresh: float) -> bool:
        waited, motion = self.frame.seconds - self.chosen.frame.seconds, self._motion
        if fresh >= MUCH_FRESH or (waited >= SOONEST and len(motion.after) < UNBROKEN * motion.at_start):
            return True
        if not motion.at_start:  # whatever comes into a blank picture may be gone again soon
            return self._changed() > 0
        return self._has_anything_new(fresh) if waited >= LATER else waited >= SOON and self._changed() >= MUCH_CHANGED

    def _has_anything_new(self, fresh: float) -> bool:
        return fresh >= SOME_FRESH or self._changed() > 0

    def _fresh(self) -> float:
        camera = self._unread.then(self._motion.camera)
        return 1 - inside(camera.inverse(self._cells()), self._thumbnail.shape).mean() / max(abs(camera.factor), 1) ** 2

    def _changed(self) -> float:
        """A slight misfit, which shows at sharp edges, and a change of exposure do not count."""
        camera, shape = self._motion.camera, self._thumbnail.shape
        was, now = (cv2.blur(each, (2, 2)) for each in (camera.warp(self.chosen.thumbnail, shape), self._thumbnail))
        difference = cv2.subtract(now, was, dtype=cv2.CV_16S)
        difference = cv2.convertScaleAbs(difference - cv2.blur(difference, (2 * CELL + 1, 2 * CELL + 1)))
        differs = difference > LEAST_CONTRAST * 2 // 3 + contrast(was, 3) // 3
        cells = self._cells()
        counts = cv2.resize(differs.astype(np.float32), cells.shape[::-1], interpolation=cv2.INTER_AREA) * CELL**2
        return float(((counts > 1.5) & inside(camera.inverse(cells), shape, CELL / 2 - 1)).mean())

    def _cells(self) -> np.ndarray:
        """Their centres."""
        y, x = (np.linspace(0, side, 2 * max(side // CELL, 1) + 1)[1::2] for side in self._thumbnail.shape)
        return x + 1j * y[:, None]
