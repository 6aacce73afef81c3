"""Decodes a video's frames with PyAV, as a player would show them."""

from __future__ import annotations

import io
import math
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from signspot.images.capture import Capture
from signspot.images.containers import is_cut_short, recorded_at
from signspot.images.formats import HEAD_BYTES, container_format
from signspot.images.limits import check_size, naming_damage
from signspot.images.pixels import upright
from signspot.images.sources import VideoSource
from signspot_client import BadImageError
from signspot_client.sources import check_length

USUAL_RATE = 25  # frames a second, for a file that gives neither times nor a rate
NEAR = 2.0  # seconds; decoding up to a frame that is this close is quicker than seeking it


@dataclass(frozen=True)
class Frame:
    """Only the frames that are asked for pixels are converted. Use it in the thread that decodes."""

    seconds: float  # since the first frame, to a millisecond
    size: tuple[int, int]  # as displayed
    _coded: av.VideoFrame
    _orientation: int  # as in EXIF
    _converters: dict[str, VideoReformatter]  # each keeps its tables from frame to frame

    def pixels(self) -> np.ndarray:
        """RGB uint8 (height, width, 3)."""
        return self._converted("rgb24", self.size, "BICUBIC")

    def thumbnail(self, most_pixels: int) -> np.ndarray:
        """Grey uint8 (height, width)."""
        scale = min(math.sqrt(most_pixels / math.prod(self.size)), 1)
        width, height = (max(round(side * scale), 1) for side in self.size)
        return self._converted("gray", (width, height), "AREA")

    def _converted(self, form: str, size: tuple[int, int], interpolation: str) -> np.ndarray:
        width, height = size[::-1] if self._orientation >= 5 else size
        with naming_damage(kind="video"):
            frame = self._converters[form].reformat(
                self._coded, width, height, form, interpolation=interpolation, threads=1
            )
            return upright(frame.to_ndarray().copy(), self._orientation)


class Video:
    """An open video, which closes when it is dropped, if not before. Opening and decoding raise `BadImageError`."""

    def __init__(self, source: VideoSource, threads: int = 0) -> None:
        """With 0 `threads`, FFmpeg chooses how many decode."""
        self._converters = {"rgb24": VideoReformatter(), "gray": VideoReformatter()}
        self._cut_short = False
        with ExitStack() as stack, self._naming_faults():
            file = stack.enter_context(_opened(source))
            if not (kind := container_format(file.read(HEAD_BYTES))):
                raise BadImageError("not a video")
            self._cut_short = is_cut_short(file, kind)
            file.seek(0)
            container = stack.enter_context(av.open(file, "r", kind))
            self._location, self._created = recorded_at(container.metadata)
            self._coded = _Coded(container, kind == "avi", threads)
            self._decoded = self._coded.decode()
            if (first := next(self._decoded, None)) is None:
                raise BadImageError(self._fault() or "the video has no frames")
            self._start, self._orientation = first[0], _orientation(first[1])
            self._latest = self._frame(*first)
            self.close = weakref.finalize(self, stack.pop_all().close)

    def frames(self) -> Iterator[Frame]:
        """From the latest frame on. A file that is cut or damaged raises only after all the frames that it holds."""
        yield self._latest
        with self._naming_faults():
            while self._advance():
                yield self._latest
        if fault := self._fault():
            raise BadImageError(f"{fault}: it was read as far as it goes, to {self._latest.seconds:.1f} s")

    def frame_at(self, seconds: float) -> Frame:
        """The frame that `frames` gave with these `seconds`. Asking in order of time is quickest."""
        with self._naming_faults():
            if not self._latest.seconds <= seconds <= self._latest.seconds + NEAR:
                self._seek(seconds)
            while self._latest.seconds < seconds and self._advance():
                pass
        if self._latest.seconds != seconds:
            raise BadImageError(f"no frame at {seconds} s")
        return self._latest

    def capture_at(self, seconds: float) -> Capture:
        taken = self._created + timedelta(seconds=seconds) if self._created else None
        return Capture(self._location, taken.isoformat(timespec="milliseconds") if taken else None, seconds)

    def _seek(self, seconds: float) -> None:
        """Frames are stored out of order, so a key frame that is stored before one may be shown after it."""
        earliest, lead = min(self._start, 0), 0.0
        while True:
            self._coded.seek(time := max(self._start + seconds - lead, earliest))
            self._decoded = self._coded.decode(from_start=time == earliest)
            if (self._advance() and self._latest.seconds <= seconds) or time == earliest:
                return
            lead = 2 * lead + self._coded.period

    def _advance(self) -> bool:
        if (decoded := next(self._decoded, None)) is not None:
            self._latest = self._frame(*decoded)
        return decoded is not None

    def _frame(self, time: float, coded: av.VideoFrame) -> Frame:
        size = round(coded.width * float(self._coded.stream.sample_aspect_ratio or 1)), coded.height
        check_size(*size)
        size = size[::-1] if self._orientation >= 5 else size
        return Frame(round(time - self._start, 3), size, coded, self._orientation, self._converters)

    def _fault(self) -> str:
        return "the video is cut short" if self._cut_short else "parts of the video are damaged" * self._coded.damaged

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        with naming_damage(kind="video"):
            try:
                yield
            except av.FFmpegError as error:
                if self._cut_short:
                    raise BadImageError("the video is cut short, and its index of frames is missing") from error
                raise BadImageError(f"damaged video: {(error.strerror or '').lower()}") from error


class _Coded:
    """The pictures of a container, in the order in which they are shown."""

    def __init__(self, container: av.container.InputContainer, timed_by_order: bool, threads: int) -> None:
        self._container, self._timed_by_order, self.stream = container, timed_by_order, _main_stream(container)
        self.stream.cctx.thread_type, self.stream.cctx.thread_count = "AUTO", threads
        self.period = 1 / float(self.stream.guessed_rate or USUAL_RATE)
        self.damaged = False

    def seek(self, time: float) -> None:
        """To a key frame before it."""
        self._container.seek(math.floor(time / self.stream.time_base), stream=self.stream)

    def decode(self, from_start: bool = True) -> Iterator[tuple[float, av.VideoFrame]]:
        """With times that always rise. An AVI stores none, only the order in which its frames are decoded."""
        time = -math.inf
        for packet in self._packets():
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError:
                self.damaged = True
                continue
            for frame in frames:
                self.damaged |= frame.is_corrupt
                stamp = frame.dts if self._timed_by_order else frame.pts
                stated = -math.inf if stamp is None else float(stamp * self.stream.time_base)
                time = stated if stated > time else time + self.period
                if from_start or time > -math.inf:  # after a seek, a frame with no time has none to count on from
                    yield (time := 0 if time == -math.inf else time), frame

    def _packets(self) -> Iterator[av.Packet | None]:
        """None, at the end, brings out the frames that the decoder still holds."""
        try:
            for packet in self._container.demux(self.stream):
                self.damaged |= packet.is_corrupt
                if packet.size and not packet.is_corrupt:
                    yield packet
        except av.FFmpegError:
            self.damaged = True
        yield None


def _opened(source: VideoSource) -> closing[BinaryIO]:
    """FFmpeg is given an open file and never a name, which it could take for an address."""
    if isinstance(source, bytes | bytearray | memoryview):
        check_length(len(source))
        return closing(io.BytesIO(source))
    try:
        return closing(Path(source).open("rb"))
    except OSError as error:
        raise BadImageError((error.strerror or str(error)).lower()) from error


def _main_stream(container: av.container.InputContainer) -> av.VideoStream:
    """The largest: the others are a cover, a preview or a second camera."""
    streams = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
    if not streams:
        raise BadImageError("the file holds no picture that can be decoded")
    if not (decodable := [stream for stream in streams if stream.cctx]):
        raise BadImageError("the video's codec is not supported: convert it to H.264")
    stream = max(decodable, key=lambda stream: stream.cctx.width * stream.cctx.height)
    check_size(stream.cctx.width or 1, stream.cctx.height or 1)
    return stream


def _orientation(frame: av.VideoFrame) -> int:
    """The display matrix takes (x, y) to (ax + cy, bx + dy)."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 1
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    first, across, down = (5, c, b) if abs(b) > abs(a) else (1, a, d)
    return first + ((0, 3), (1, 2))[across < 0][down < 0]
