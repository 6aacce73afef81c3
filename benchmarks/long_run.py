"""Shows whether memory stays flat while one reader goes through many images of varied sizes."""

from __future__ import annotations

import argparse
import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from signspot import Page, Reader

SAMPLE = Path(__file__).parents[1] / "docs/sample.jpg"


def photos(count: int) -> Iterator[bytes]:
    sample, random = Image.open(SAMPLE), np.random.default_rng(0)
    for width, height in np.exp(random.uniform(np.log(200), np.log(3000), (count, 2))).astype(int).tolist():
        file = io.BytesIO()
        sample.resize((width, height), Image.Resampling.BILINEAR).save(file, "JPEG")
        yield file.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    count, peak = parser.parse_args().count, 0
    print("| Images | Most resident since the row above, MB |\n|---|---|")
    for number, result in enumerate(Reader().read_all(photos(count)), start=1):
        assert isinstance(result, Page), result
        peak = max(peak, psutil.Process().memory_info().rss)
        if number % max(count // 10, 1) == 0:
            print(f"| {number} | {peak / 1e6:.0f} |", flush=True)
            peak = 0


if __name__ == "__main__":
    main()
