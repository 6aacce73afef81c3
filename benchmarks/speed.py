"""Times each interface on small and large inputs, beside RapidOCR on OpenVINO in the same run. Prints a table.

python benchmarks/speed.py PHOTO_FOLDER CROP_FOLDER --peer PYTHON_WITH_RAPIDOCR [--count 1000]
"""

from __future__ import annotations

import argparse
import itertools
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from contenders import run_at_its_best, run_engine
from PIL import Image, ImageDraw

from signspot import find_images
from signspot.outputs.fonts import font
from signspot.serving.local import LocalServer

PROSE = "Hợp đồng này được lập thành hai bản có giá trị như nhau mỗi bên giữ một bản signed on 12 March 2026"
SINGLES = 20
LARGE = 4


def typed_page(seed: int) -> Image.Image:
    """A4 at 200 dpi, with 800 words."""
    page, words = Image.new("RGB", (1654, 2339), "white"), random.Random(seed)
    for row in range(50):
        ImageDraw.Draw(page).text((130, 110 + 42 * row), " ".join(words.choices(PROSE.split(), k=16)), 0, font(27))
    return page


def resized(photos: list[Path], pixels: int, folder: Path) -> list[Path]:
    paths = [folder / f"{pixels}-{number}.jpg" for number in range(len(photos))]
    for photo, path in zip(photos, paths, strict=True):
        image = Image.open(photo).convert("RGB")
        scale = (pixels / image.width / image.height) ** 0.5
        image.resize((round(image.width * scale), round(image.height * scale))).save(path, quality=90)
    return paths


def typed_pages(folder: Path) -> tuple[list[Path], Path]:
    pages = [typed_page(seed) for seed in range(LARGE)]
    paths = [folder / f"page-{number}.png" for number in range(LARGE)]
    for page, path in zip(pages, paths, strict=True):
        page.save(path)
    pages[0].save(folder / "pages.pdf", save_all=True, append_images=pages[1:], resolution=200)
    return paths, folder / "pages.pdf"


def wall_seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def command(*arguments: object) -> float:
    """The wall time of `signspot ...`, start-up included."""
    words = [sys.executable, "-m", "signspot", *map(str, arguments)]
    return wall_seconds(partial(subprocess.run, words, stdout=subprocess.DEVNULL, check=True))


def row(interface: str, job: str, count: int, ours: float, theirs: float | None = None, memory: str = "") -> str:
    peer = f"{theirs / count * 1000:.1f} | {theirs / ours:.1f}x" if theirs else " | "
    return f"| {interface} | {job} | {ours / count * 1000:.1f} | {peer} | {memory} |"


def rows(photos: list[Path], crops: list[Path], peer: str, folder: Path, server: str) -> Iterator[str]:
    pages, pdf = typed_pages(folder)
    jobs = {
        f"{len(photos):,} street photos": (photos, []),
        "one street photo": (photos[:SINGLES], ["--singly"]),
        "one thumbnail": (resized(photos[:SINGLES], 320 * 240, folder), ["--singly"]),
        "one 12-megapixel photo": (resized(photos[:LARGE], 12_000_000, folder), ["--singly"]),
        "one page of 800 words": (pages, ["--singly"]),
        f"a PDF of {LARGE} such pages": ([pdf], []),
        f"{len(crops):,} word crops": (crops, ["--crops"]),
    }
    for job, (files, flags) in jobs.items():
        ours, theirs = (
            run_engine(sys.executable, "balanced", files, *flags),
            run_at_its_best(peer, "rapidocr", files, *flags),
        )
        count = len(ours.texts)
        yield row("Python", job, count, ours.seconds, theirs.seconds, f"{ours.peak_mb:.0f} / {theirs.peak_mb:.0f}")
        yield row("gRPC", job, count, run_engine(sys.executable, server, files, *flags).seconds, theirs.seconds)
    for job, files in {"one street photo, cold": photos[:1], f"{len(photos):,} street photos, cold": photos}.items():
        results = folder / f"{len(files)}.jsonl"
        ours_cold = command("read", *files, "--output", results)
        # On a folder, start-up is next to nothing, and the rows above have the peer in its best arrangement.
        theirs_cold = wall_seconds(partial(run_engine, peer, "rapidocr", files, "--cold")) if len(files) == 1 else None
        yield row("CLI", job, len(files), ours_cold, theirs_cold)
        yield row("CLI", f"`fuse` two results of {len(files):,}", len(files), command("fuse", results, results))
    yield row("CLI", "`--help`", 1, command("--help"))


def repeated(source: Path, count: int, folder: Path) -> list[Path]:
    """`count` images under names of their own, going round again if the folder has fewer."""
    links = []
    for number, image in zip(range(count), itertools.cycle(map(Path, find_images(source))), strict=False):
        links.append(folder / f"{source.name}-{number:05}{image.suffix}")
        links[-1].symlink_to(image.resolve())
    return links


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("crops", type=Path, help="a labelled split of word crops")
    parser.add_argument("--peer", required=True, help="a Python that has rapidocr, openvino and pypdfium2")
    parser.add_argument("--count", type=int, default=1000)
    args = parser.parse_args()
    print("| Interface | Job | signspot, ms an image | RapidOCR | Speed-up | Peak MB, ours / theirs |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch, LocalServer() as server:
        photos, crops = (repeated(source, args.count, Path(scratch)) for source in (args.photos, args.crops))
        for line in rows(photos, crops, args.peer, Path(scratch), server.endpoint):
            print(line, flush=True)
    count = len((args.crops / "labels.tsv").read_bytes().splitlines())
    print(row("CLI", f"`evaluate` {count:,} word crops", count, command("evaluate", args.crops)))


if __name__ == "__main__":
    main()
