"""One engine on some files, in a process of its own, so that its memory and its libraries are its own too.

python benchmarks/contenders.py ENGINE [--crops] [--singly] [--cold] [--upright] [--psm N] [--language CODE] FILE...

ENGINE is rapidocr, tesseract, a signspot preset, or a server's HOST:PORT. Prints the seconds, the peak memory and the
texts of each page as JSON.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

Engine = Callable[[list[Path]], list[list[str]]]

WARM_UP = Path(__file__).parents[1] / "docs/sample.jpg"
PDF_DPI = 200


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    texts: list[list[str]]


def run_engine(python: str, engine: str, files: list[Path], *flags: str) -> Run:
    output = subprocess.check_output([python, __file__, engine, *flags, *files])
    return Run(**json.loads(output.splitlines()[-1]))


def run_at_its_best(python: str, engine: str, files: list[Path], *flags: str) -> Run:
    """The faster of one process on all the cores and, for many files, a process on each core with its share of them."""
    together, cores = run_engine(python, engine, files, *flags), sorted(os.sched_getaffinity(0))
    if "--singly" in flags or len(files) < len(cores):
        return together

    def on_one_core(index: int) -> Run:
        os.sched_setaffinity(0, {cores[index]})  # of this thread, whose child inherits it
        return run_engine(python, engine, files[index :: len(cores)], *flags)

    with ThreadPoolExecutor(len(cores)) as pool:
        runs = list(pool.map(on_one_core, range(len(cores))))
    apart = Run(max(run.seconds for run in runs), sum(run.peak_mb for run in runs), together.texts)
    return min(together, apart, key=lambda run: run.seconds)


def rapidocr(crops: bool, upright: bool) -> Engine:
    """On OpenVINO, its fastest engine. It takes no PDF, so the pages are rendered for it."""
    os.environ["CI"] = "true"  # OpenVINO's telemetry stays off where this is set
    from rapidocr import EngineType, RapidOCR

    settings = {f"{part}.engine_type": EngineType.OPENVINO for part in ("Det", "Cls", "Rec")}
    ocr = RapidOCR(params=settings | {"Global.log_level": "error"})

    def pages(file: Path) -> Iterator[Any]:
        if file.suffix == ".pdf":
            import pypdfium2

            yield from (page.render(PDF_DPI / 72).to_numpy() for page in pypdfium2.PdfDocument(file))
        else:
            yield file

    def read(page: Any) -> list[str]:
        return list(ocr(page, use_det=not crops, use_cls=not (crops or upright)).txts or ())

    return lambda files: [read(page) for file in files for page in pages(file)]


def tesseract(language: str, psm: str) -> Engine:
    """One single-thread process a core."""

    def read(file: Path) -> list[str]:
        command = ["tesseract", str(file), "-", "-l", language, "--psm", psm]
        one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
        return subprocess.run(command, capture_output=True, text=True, env=one_thread, check=True).stdout.split()

    return lambda files: list(ThreadPoolExecutor(os.cpu_count()).map(read, files))


def signspot(engine: str, crops: bool) -> Engine:
    from signspot import Options, Page, Reader
    from signspot_client import Client

    reader = Client(engine, Options(crops=crops)) if ":" in engine else Reader(Options(crops=crops, preset=engine))

    def texts(result: object) -> list[str]:
        assert isinstance(result, Page), result
        return [word.text for word in result.words]

    return lambda files: [texts(result) for result in reader.read_all(files)]


def peak_mb() -> float:
    """Not from getrusage, whose peak a process inherits from its parent."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine")
    parser.add_argument("--crops", action="store_true")
    parser.add_argument("--singly", action="store_true", help="wait for each file before giving the next")
    parser.add_argument("--cold", action="store_true", help="do not warm up")
    parser.add_argument("--upright", action="store_true", help="RapidOCR turns no line over")
    parser.add_argument("--psm", default="11", help="Tesseract's page segmentation mode; the default is sparse text")
    parser.add_argument("--language", default="vie", help="Tesseract's")
    parser.add_argument("files", type=Path, nargs="+")
    args = parser.parse_args()
    peers = {
        "rapidocr": lambda: rapidocr(args.crops, args.upright),
        "tesseract": lambda: tesseract(args.language, args.psm),
    }
    read = peers[args.engine]() if args.engine in peers else signspot(args.engine, args.crops)
    if not args.cold:
        read([WARM_UP] if args.singly else [WARM_UP, WARM_UP])
    start = time.perf_counter()
    texts = [
        page for files in ([[file] for file in args.files] if args.singly else [args.files]) for page in read(files)
    ]
    json.dump(Run(time.perf_counter() - start, peak_mb(), texts)._asdict(), sys.stdout)


if __name__ == "__main__":
    main()
