"""The memory and time that writing a searchable PDF takes, for few pages and for many.

python benchmarks/long_pdf.py [PAGES...]
"""

from __future__ import annotations

import argparse
import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pikepdf
from PIL import Image

from signspot import Line, Page, Word, export

WIDTH, HEIGHT, ROWS, COLUMNS = 1240, 1754, 40, 12  # A4 at 150 dpi, densely written
RUNS = {
    "`convert`, JPEG files": ["convert", "photos"],
    "`convert`, one PDF": ["convert", "book"],
    "`read`, one PDF": ["read", "book.pdf", "--region=0,0,64,64"],  # so that the networks take little time
}


def result(source: Path, number: int) -> Page:
    random = np.random.default_rng(number)
    corners = np.array([[0, 0], [70, 0], [70, 25], [0, 25]])
    starts = [(80 + 90 * column, 70 + 40 * row) for row in range(ROWS) for column in range(COLUMNS)]
    polygons = (corners + np.array(starts)[:, None] + random.normal(0, 1, (len(starts), 4, 2))).round(1).tolist()
    words = tuple(Word(f"chữ{random.integers(100)}", 0.9, tuple(map(tuple, polygon))) for polygon in polygons)
    lines = tuple(Line("", words[at].polygon, tuple(range(at, at + COLUMNS))) for at in range(0, len(words), COLUMNS))
    return Page(str(source), number, WIDTH, HEIGHT, words, lines)


def write_inputs(folder: Path, count: int) -> None:
    """`count` scans of 0.2 MB: as JPEG files and as one PDF, each with its results."""
    grain = np.random.default_rng(0).normal(230, 5, (HEIGHT, WIDTH)).clip(0, 255).astype(np.uint8)
    (picture := Image.fromarray(grain)).save(folder / "scan.jpg")
    picture.save(sheet := io.BytesIO(), "PDF", resolution=150)
    with pikepdf.new() as book:
        for _ in range(count):
            with pikepdf.open(sheet) as copy:
                book.pages.append(copy.pages[0])
        book.save(folder / "book.pdf")
    with (folder / "photos").open("w") as photos, (folder / "book").open("w") as pages:
        for number in range(1, count + 1):
            (path := folder / f"{number}.jpg").hardlink_to(folder / "scan.jpg")
            photos.write(export(result(path, 1), "jsonl"))
            pages.write(export(result(folder / "book.pdf", number), "jsonl"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="*", default=[50, 500])
    parser.add_argument("--inputs", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.inputs:
        write_inputs(args.inputs, *args.pages)
        return
    print("| Command | Pages | Output, MB | Peak memory, MB | CPU, ms a page |\n|---|---|---|---|---|")
    for count in args.pages:
        with tempfile.TemporaryDirectory() as name:
            # In another process, since a child's peak memory starts from its parent's.
            subprocess.run([sys.executable, __file__, str(count), "--inputs", name], check=True)
            for kind, (verb, source, *flags) in RUNS.items():
                output = Path(name, f"{kind}.pdf")
                command = [sys.executable, "-m", "signspot", verb, f"{name}/{source}", *flags, "-o", str(output)]
                _, status, used = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
                assert status == 0
                megabytes, seconds = output.stat().st_size / 1e6, used.ru_utime + used.ru_stime
                print(
                    f"| {kind} | {count} | {megabytes:.0f} | {used.ru_maxrss / 977:.0f} | {1e3 * seconds / count:.0f} |"
                )


if __name__ == "__main__":
    main()
