"""The web front, embedded and before a CPU server: what it costs, and whether a mix of requests is answered rightly.

python benchmarks/web_front.py PHOTO... [--requests 1000] [--rounds 3]
"""

from __future__ import annotations

import argparse
import io
import random
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import psutil
import pypdfium2 as pdfium
import requests
from PIL import Image, ImageDraw
from served_costs import cpu_seconds

from signspot import Options, Page, Reader, export
from signspot.outputs.fonts import font
from signspot.serving.local import LocalServer
from signspot.web.local import LocalFront
from signspot_client import Client

CALLERS = 8
BAD_SHARE = 0.05
FORMATS = ("json", "json", "jsonl", "text", "csv", "html", "pdf", "hocr", "alto", "coco", "paddle")


def cpu_of(front: LocalFront) -> float:
    return sum(psutil.Process(front.process.pid).cpu_times()[:2])


def post_all(front: LocalFront, photos: list[bytes]) -> None:
    with ThreadPoolExecutor(CALLERS) as pool:
        list(pool.map(lambda photo: requests.post(f"{front.url}/read", photo).raise_for_status(), photos))


def compare(name: str, ways: list[tuple[Callable[[], object], Callable[[], float]]], count: int, rounds: int) -> None:
    """`ways` are without the front and with it: what reads the photos, and the CPU time of all but its callers."""

    def timed(read: Callable[[], object], cpu: Callable[[], float]) -> np.ndarray:
        before = np.array([cpu(), time.perf_counter()])
        read()
        return (np.array([cpu(), time.perf_counter()]) - before) * 1000 / count

    # Turn about, so that a noisy machine slows both alike. The first round loads the graphs.
    times = np.array([[timed(*way) for way in ways] for _ in range(rounds + 1)])[1:]
    for kind, (without, through) in zip(("CPU", "clock"), times.T, strict=True):
        costs = 100 * (1 - without / through)
        print(
            f"{name}, {kind} ms a photo: {np.median(without):.0f} without, {np.median(through):.0f} with the front; ",
            end="",
        )
        print(f"it costs {np.median(costs):.1f}% ({costs.min():.1f} to {costs.max():.1f})", flush=True)


def numbered(number: int) -> bytes:
    """A small file whose text is its own, so that an answer given to the wrong request shows."""
    pictures = [Image.new("RGB", (200, 64), "white") for _ in range(2)]
    for page, picture in enumerate(pictures):
        ImageDraw.Draw(picture).text((12, 8), f"Phở {number}{page}", "black", font(36))
    kind, file = ("JPEG", "PNG", "WEBP", "JPEG", "PDF", "TIFF")[number % 6], io.BytesIO()
    pictures[0].save(file, kind, **({"save_all": True, "append_images": pictures[1:]} if number % 6 > 3 else {}))
    return file.getvalue()


def mix(front: LocalFront, reader: Reader, count: int) -> Counter[str]:
    files, (photo, huge) = [numbered(number) for number in range(10, 40)], (numbered(0), b"P6 20000 20000 255 ")
    bad = [(b"", "", 400), (photo, "detectors=x", 400), (huge, "", 413), (b"text", "", 415), (photo[:900], "", 422)]
    read = cache(lambda data, preset: list(reader.with_options(Options(preset=preset)).read_all(data)))

    def ask(number: int) -> tuple[str, Callable[[], bool]]:
        choose = random.Random(number).choice
        if number % round(1 / BAD_SHARE) == 0:
            data, query, status = choose(bad)
            answer = requests.post(f"{front.url}/read?{query}", data)
            return "bad", lambda: answer.status_code == status and "error" in answer.json()
        data, kind, preset, name = choose(files), choose(FORMATS), choose(["fast", "balanced"]), choose(["", "tệp"])
        url = f"{front.url}/read?format={kind}&preset={preset}"
        answer = requests.post(url, files={"file": (name, data)}) if name else requests.post(url, data)

        def is_right() -> bool:
            pages = [replace(page, source=name) for page in read(data, preset) if isinstance(page, Page)]
            if kind == "pdf":
                texts = [page.get_textpage().get_text_range().split() for page in pdfium.PdfDocument(answer.content)]
                return texts == [page.text.split() for page in pages]
            if kind == "json":
                return answer.json() == {"pages": [page.to_dict() for page in pages]}
            return answer.content.decode() == export(pages, kind, data)

        return "good", lambda: answer.status_code == 200 and is_right()

    with ThreadPoolExecutor(2 * CALLERS) as pool:
        answers = list(pool.map(ask, range(count)))
    return Counter(f"{kind}, answered {'rightly' if check() else 'WRONGLY'}" for kind, check in answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="*")
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    photos, reader = [path.read_bytes() for path in args.photos], Reader()
    with ExitStack() as stack:
        server = stack.enter_context(LocalServer())
        client = stack.enter_context(Client(server.endpoint, concurrency=CALLERS))
        embedded, served = (stack.enter_context(LocalFront(*flags)) for flags in ([], ["--server", server.endpoint]))
        if photos:
            alone = (lambda: list(reader.read_all(photos)), time.process_time)
            through = (partial(post_all, embedded, photos), partial(cpu_of, embedded))
            compare("embedded", [alone, through], len(photos), args.rounds)
            called = (lambda: list(client.read_all(photos)), lambda: cpu_seconds(server).total())
            passed = (partial(post_all, served, photos), lambda: cpu_seconds(server).total() + cpu_of(served))
            compare("served", [called, passed], len(photos), args.rounds)
            before = cpu_of(served)
            post_all(served, photos)
            print(f"served, the front's own CPU: {1000 * (cpu_of(served) - before) / len(photos):.1f} ms a photo")
        for name, front in {"embedded": embedded, "served": served}.items():
            answers = dict(mix(front, reader, args.requests))
            print(
                f"{name}: {answers}; then {psutil.Process(front.process.pid).memory_info().rss / 1e6:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
