"""Films rendered pictures."""

from itertools import pairwise
from tempfile import NamedTemporaryFile

import av
import cv2
import numpy as np
from PIL import Image

from pictures import line, render

WIDTH, HEIGHT, RATE = 480, 270, 15


def ground(size=(WIDTH, HEIGHT), seed=0):
    """Pale blotches, which give the motion something to follow."""
    blotches = np.random.default_rng(seed).integers(150, 256, (size[1] // 18, size[0] // 18, 3), np.uint8)
    return Image.fromarray(cv2.GaussianBlur(cv2.resize(blotches, size, interpolation=cv2.INTER_NEAREST), (0, 0), 1))


def wall(signs, width=WIDTH, plain=False, seed=0):
    """`signs` are (text, x) or (text, x, y)."""
    words = [word for text, x, *y in signs for word in line(text, x, *y or [HEIGHT / 2], size=44)]
    return render(words, (width, HEIGHT), "white" if plain else ground((width, HEIGHT), seed)).array


def panned(picture, *stops, step=16):
    """The camera's left edge goes from stop to stop; by default, from end to end."""
    stops = stops or (0, picture.shape[1] - WIDTH)
    for start, end in pairwise(stops):
        for left in range(start, end, step if end > start else -step):
            yield picture[:, left : left + WIDTH]


def film(
    frames, kind="mp4", codec="libx264", rate=RATE, tags=None, flags="faststart", prepare=None, ticks=None, **coding
):
    """A file's content. `prepare` is given the stream. `ticks` are the frames' times, if they are uneven."""
    options = {"movflags": flags} if kind in ("mp4", "mov") and flags else {}
    with NamedTemporaryFile() as file, av.open(file.name, "w", kind, options) as container:
        container.metadata.update(tags or {})
        defaults = {"preset": "superfast", "crf": "18"} if codec == "libx264" else {"b": "3M"}
        stream = container.add_stream(codec, rate, defaults | {"g": "10"} | coding)
        if prepare:
            prepare(stream)
        for number, frame in enumerate(frames):
            if not number:
                stream.cctx.height, stream.cctx.width = frame.shape[:2]
            coded = av.VideoFrame.from_ndarray(np.ascontiguousarray(frame))
            coded.pts = ticks[number] if ticks else number
            container.mux(stream.encode(coded))
        container.mux(stream.encode())
        container.close()
        return file.read()


def street():
    """Three signs, of which no frame shows two whole."""
    return panned(wall([("PHỞ BÒ", 240), ("HOTEL", 700), ("CÀ PHÊ", 1160)], 1400))


STREET = ["PHỞ BÒ", "HOTEL", "CÀ PHÊ"]


def lines_of(pages):
    return [found.text for page in pages for found in page.lines]
