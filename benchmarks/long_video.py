"""Reads an hour of video with the command, and watches its memory. Then times Ctrl-C.

python benchmarks/long_video.py PHOTOS [--minutes 60]

The clip pans over the photos again and again, for six seconds of every thirty, at 426x240 and five frames a second.
"""

from __future__ import annotations

import argparse
import signal
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np
import psutil
from street_clips import fitted, pan

from signspot import find_images

SIZE, RATE = (426, 240), 5


def save_long(photos: Path, minutes: int, clip: Path) -> None:
    frames = islice(pan([fitted(Path(path)) for path in islice(find_images(photos), 30)]), 0, None, 3)
    small = [cv2.resize(frame, SIZE, interpolation=cv2.INTER_AREA).astype(np.uint8) for frame in frames]
    with av.open(str(clip), "w") as file:
        stream = file.add_stream("libx264", RATE, {"preset": "ultrafast"}, width=SIZE[0], height=SIZE[1])
        passing = cycle(small)
        for number in range(minutes * 60 * RATE):
            if number % (30 * RATE) < 6 * RATE:
                frame = next(passing)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame)))
        file.mux(stream.encode())


def started(clip: Path) -> psutil.Popen:
    return psutil.Popen(
        [sys.executable, "-m", "signspot", "read", clip, "--format", "jsonl"],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--minutes", type=int, default=60)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        save_long(args.photos, args.minutes, clip := Path(folder, "long.mp4"))
        with started(clip) as run:
            memory = [run.memory_info().rss // 10**6 for _ in run.stdout]
        sixths = [max(memory[part * len(memory) // 6 : (part + 1) * len(memory) // 6]) for part in range(6)]
        print(f"{len(memory)} pages; the most resident memory in each sixth of them: {sixths} MB", flush=True)
        with started(clip) as run:
            run.stdout.readline()
            run.send_signal(signal.SIGINT)
            start = time.monotonic()
            run.communicate()
        print(f"Ctrl-C ended it in {time.monotonic() - start:.2f} s, with status {run.returncode}")


if __name__ == "__main__":
    main()
