"""Makes clips of street photos, as a moving camera would film them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import av
import cv2
import numpy as np

WIDTH, HEIGHT, RATE = 1280, 720, 30
PAN = 14  # pixels a frame, so a word crosses the picture in three seconds
SPACING, FOCUS = 2.0, 900  # between hoardings; the lens's, in pixels
WALL = 110  # its grey

Camera = Callable[[Sequence[np.ndarray]], Iterator[np.ndarray]]


def fitted(path: Path) -> np.ndarray:
    """The photo as large as the clips ever show it. It is never enlarged."""
    photo = cv2.cvtColor(cv2.imread(str(path), cv2.IMREAD_IGNORE_ORIENTATION | cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)
    scale = min(HEIGHT / photo.shape[0], WIDTH / photo.shape[1], 1)
    return cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def pan(photos: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """Steadily along the photos, which hang side by side."""
    wall = _wall(photos)
    for left in range(0, wall.shape[1] - WIDTH + PAN, PAN):
        yield wall[:, min(left, wall.shape[1] - WIDTH) :][:, :WIDTH]


def handheld(photos: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """Along the same wall in fits and starts, at times backwards, with sway, roll, motion blur and noise."""
    wall, random = _wall(photos), np.random.default_rng(0)
    noise = random.normal(0, 3, (HEIGHT + 64, WIDTH, 3)).astype(np.int16)
    left, frame = 0.0, 0
    while left < wall.shape[1] - WIDTH:
        time, frame = frame / RATE, frame + 1
        step = PAN * (1 + 1.3 * math.sin(1.1 * time)) + 5 * math.sin(11 * time)
        left += step
        view = cv2.getRotationMatrix2D((left + WIDTH / 2, HEIGHT / 2), 2 * math.sin(2.3 * time), 0.96)
        view = view + np.array([[0, 0, -left], [0, 0, 10 * math.sin(7 * time)]])
        seen = cv2.warpAffine(wall, view, (WIDTH, HEIGHT), borderValue=(WALL,) * 3)
        seen = cv2.blur(seen, (max(round(abs(step) / 6), 1), 1))  # a shutter of 1/180 s
        yield cv2.add(seen, noise[random.integers(64) :][:HEIGHT], dtype=cv2.CV_8U)


def approach(photos: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """For two seconds towards each photo, from half its size to a third more than it, and then a cut to the next."""
    for photo in photos:
        height, width = photo.shape[:2]
        smooth = cv2.GaussianBlur(photo, (0, 0), 0.6)
        for scale in 1 / np.linspace(2, 0.75, 2 * RATE):
            view = np.array([[scale, 0, (WIDTH - scale * width) / 2], [0, scale, (HEIGHT - scale * height) / 2]])
            yield cv2.warpAffine(smooth if scale < 0.7 else photo, view, (WIDTH, HEIGHT), borderValue=(WALL,) * 3)


def drive(photos: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """Between the photos, which stand as hoardings on both sides, turned 25 degrees to the road: one each 1.5 seconds.

    Lengths are in hoardings' heights. Near ones hide far ones and pass faster, and each leaves at the frame's side.
    """
    blotches = np.random.default_rng(0).integers(80, 140, (HEIGHT // 40, WIDTH // 40, 3), np.uint8)
    distance = cv2.resize(blotches, (WIDTH, HEIGHT), interpolation=cv2.INTER_NEAREST)
    sizes = [[photo, half := cv2.pyrDown(photo), cv2.pyrDown(half)] for photo in photos]
    for travelled in np.arange(0, SPACING * len(photos) + 1, SPACING / (1.5 * RATE)):
        frame = distance.copy()
        for number in reversed(range(len(photos))):
            depth, length = 3 + SPACING * number - travelled, photos[number].shape[1] / photos[number].shape[0]
            ends = np.array([[0.08, depth], [0.08 + 0.9 * length, depth - 0.42 * length]]) * [(-1) ** number, 1]
            if ends[1, 1] < 0.3 or depth > 4 * SPACING:
                continue
            left, right = ends[:: (-1) ** number]
            corners = [(x / z, y / z) for (x, z), y in ((left, -0.5), (right, -0.5), (right, 0.5), (left, 0.5))]
            photo = sizes[number][int(np.clip(math.log2(len(photos[number]) * depth / FOCUS) + 0.3, 0, 2))]
            own = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * photo.shape[1::-1]
            seen = FOCUS * np.array(corners) + (WIDTH / 2, HEIGHT / 2)
            view = cv2.getPerspectiveTransform(own.astype(np.float32), seen.astype(np.float32))
            (x0, y0), (x1, y1) = np.clip([seen.min(0), seen.max(0)], 0, (WIDTH, HEIGHT)).astype(int).tolist()
            if x1 > x0:
                view, part = np.array([[1, 0, -x0], [0, 1, -y0], [0, 0, 1]]) @ view, frame[y0:y1, x0:x1]
                cv2.warpPerspective(photo, view, (x1 - x0, y1 - y0), part, borderMode=cv2.BORDER_TRANSPARENT)
        yield frame


CAMERAS: dict[str, Camera] = {"pan": pan, "handheld": handheld, "approach": approach, "drive": drive}


def save(frames: Iterable[np.ndarray], path: Path) -> None:
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", RATE, {"preset": "superfast", "crf": "20"}, width=WIDTH, height=HEIGHT)
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(frame))))
        file.mux(stream.encode())


def _wall(photos: Sequence[np.ndarray]) -> np.ndarray:
    gaps = [HEIGHT - len(photo) for photo in photos]
    return np.hstack(
        [
            np.pad(photo, ((gap // 2, gap - gap // 2), (20, 20), (0, 0)), constant_values=WALL)
            for photo, gap in zip(photos, gaps, strict=True)
        ]
    )
