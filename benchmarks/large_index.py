"""Times `read --resume` and `convert` on a large index. Every photo in it has the sample's words."""

from __future__ import annotations

import argparse
import io
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

from PIL import Image

from signspot import Reader
from signspot.index.json_lines import JsonLinesIndex

SAMPLE = Path(__file__).parents[1] / "docs/sample.jpg"


def build(count: int) -> None:
    """The files are tiny, since neither command loads one that is unchanged."""
    page, index, dot = Reader(threads=1).read(SAMPLE), JsonLinesIndex(Path("index.jsonl")), io.BytesIO()
    Image.new("L", (1, 1)).save(dot, "PNG")
    for number in range(count):
        photo = Path(f"photos/{number // 1000}/{number}.png")
        photo.parent.mkdir(parents=True, exist_ok=True)
        photo.write_bytes(dot.getvalue())
        index.add(replace(page, source=index.note(str(photo))))
    index.close()


def report(name: str, command: str) -> None:
    process = subprocess.Popen([sys.executable, "-m", "signspot", *command.split()])
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"signspot {command} failed")
    print(f"| {name} | {used.ru_utime + used.ru_stime:.0f} | {used.ru_maxrss / 1024:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=int, nargs="?", default=200_000)
    count = parser.parse_args().photos
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        # Elsewhere, since a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(build, count).result()
        print(f"{Path('index.jsonl').stat().st_size / 1e6:.0f} MB\n\n| Command | Seconds | Memory, MB |\n|---|---|---|")
        report("`read --resume`, nothing changed", "read photos -o index.jsonl --resume")
        Path("photos/0").rename("photos/renamed")
        report("`read --resume`, 1,000 photos moved", "read photos -o index.jsonl --resume")
        report("`convert` to text", "convert index.jsonl -o words.txt")


if __name__ == "__main__":
    main()
