"""Compares reading a clip of street photos with reading the photos, and with reading the clip's every frame.

python benchmarks/video_reading.py SPLIT [--cameras pan,handheld,approach,drive] [--every 1] [--clips FOLDER]
python benchmarks/video_reading.py --tracked VIDEO LABELS.xml

SPLIT has `images` and `words.json`. LABELS are those of ICDAR's Text in Videos. Costs are processor time on one thread.
"""

from __future__ import annotations

import argparse
import json
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import cv2
from street_clips import CAMERAS, fitted, save

from signspot import Page, Reader, Result
from signspot.images.frames import Video
from signspot_training.evaluation.metrics import bag_of_words

SAMPLED = 53  # reading every frame is costed on one frame in so many


def words_of(results: Iterable[Result]) -> Counter[str]:
    return bag_of_words(word.text for page in results if isinstance(page, Page) for word in page.words)


def scores(given: Counter[str], wanted: Counter[str]) -> str:
    """All the words are one bag, so a word that is given twice counts once as right and once as wrong."""
    right = 100 * (given & wanted).total()
    precision, recall = right / max(given.total(), 1), right / wanted.total()
    return f"F {2 * right / (given.total() + wanted.total()):.1f} (precision {precision:.1f}, recall {recall:.1f})"


def read_clip(reader: Reader, clip: Path) -> tuple[Counter[str], str]:
    """Its words, and what they cost."""
    start = time.process_time()
    words = words_of(reader.read_all(clip))
    cost, start = time.process_time() - start, time.process_time()
    frames, sampled, reading = 0, 0, 0.0
    with closing(Video(clip, threads=1)) as video:
        for frames, frame in enumerate(video.frames(), start=1):
            if frames % SAMPLED == 1:
                before = time.process_time()
                reader.read(frame.pixels())
                sampled, reading = sampled + 1, reading + time.process_time() - before
    every_frame = time.process_time() - start + reading * (frames / sampled - 1)
    return (
        words,
        f"{frames} frames, {cost / every_frame:.3f} of the cost of every frame, {cost / frame.seconds:.2f} s/s",
    )


def compare_with_stills(reader: Reader, split: Path, cameras: list[str], every: int, folder: Path) -> None:
    labels = json.loads((split / "words.json").read_text("utf-8"))
    names = sorted(labels)[::every]
    wanted = bag_of_words(word for name in names for word in labels[name])
    paths = [split / "images" / name for name in names]
    photos = [fitted(path) for path in paths]
    print(f"{len(names)} photos, at their own size: {scores(words_of(reader.read_all(paths)), wanted)}")
    print(f"at their size in the clips: {scores(words_of(reader.read_all(photos)), wanted)}", flush=True)
    for camera in cameras:
        if not (clip := folder / f"{split.name}-{every}-{camera}.mp4").exists():
            save(CAMERAS[camera](photos), clip)
        words, cost = read_clip(reader, clip)
        print(f"{camera}: {scores(words, wanted)}; {cost}", flush=True)


def score_tracked(reader: Reader, clip: Path, labels: Path) -> None:
    """A word is legible if some frame has it in better than low quality."""
    legible: dict[str, Counter[str]] = defaultdict(Counter)
    for label in ElementTree.parse(labels).iter("object"):
        if label.get("Quality") != "LOW":
            legible[label.attrib["ID"]][label.attrib["Transcription"]] += 1
    words, cost = read_clip(reader, clip)
    wanted = bag_of_words(texts.most_common(1)[0][0] for texts in legible.values())
    print(f"legible, and how often each is given: { {word: words[word] for word in wanted} }")
    print(f"also given: {dict(words - wanted)}; {cost}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("split", type=Path, nargs="?")
    what.add_argument("--tracked", type=Path, nargs=2, metavar=("VIDEO", "LABELS"))
    parser.add_argument("--cameras", default=",".join(CAMERAS))
    parser.add_argument("--every", type=int, default=1, help="take every so many photos")
    parser.add_argument("--clips", type=Path, help="keep the clips in this folder, and use those that it has")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    reader = Reader(threads=1)
    reader.read(Path(__file__).parents[1] / "docs/sample.jpg")  # loads the networks
    if args.tracked:
        score_tracked(reader, *args.tracked)
        return
    with tempfile.TemporaryDirectory() as folder:
        compare_with_stills(reader, args.split, args.cameras.split(","), args.every, args.clips or Path(folder))


if __name__ == "__main__":
    main()
