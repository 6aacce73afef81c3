"""Serves the GPU repository in the real Triton, checks its words against the embedded reader's, and measures it.

python benchmarks/gpu_bench.py PHOTO... [--rehearse]
"""

from __future__ import annotations

import argparse
import importlib.util
import itertools
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from perf_sweep import Analyzer, plot, table
from served_costs import Meter, cost_table

from signspot.reader import Reader
from signspot.serving.local import LocalServer, move_to_cpu
from signspot_client import Client, Page, Result

CROWD = 32
LEAST_AGREEMENT = 0.85  # 8 bits on the CPU against fp16, and other rounding of pixels, flip only doubtful words


def export(out: Path, rehearse: bool) -> None:
    """TensorRT's engines also need the tritonserver of NVIDIA's image."""
    tensorrt = not rehearse and importlib.util.find_spec("tensorrt") and shutil.which("tritonserver")
    runtime = "--tensorrt" if tensorrt else "--cuda"
    say(f"signspot export {runtime}")
    subprocess.run([sys.executable, "-m", "signspot", "export", runtime, "--out", out], check=True)


def pages_of(results: Iterable[Result]) -> list[Page]:
    pages = []
    for result in results:
        if not isinstance(result, Page):
            raise SystemExit(f"{result.source}: {result.error}")
        pages.append(result)
    return pages


def shared_words(first: list[Page], second: list[Page]) -> float:
    """The F-measure of one's words against the other's."""
    ours, theirs = (
        Counter((at, w.text) for at, page in enumerate(pages) for w in page.words) for pages in (first, second)
    )
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def check_words(server: LocalServer, photos: list[Path], expected: list[Page]) -> bool:
    copies = -(-CROWD // len(photos))
    with Client(server.endpoint, concurrency=CROWD) as client:
        crowded = pages_of(client.read_all(photos * copies))
        alone = [client.read(photo) for photo in photos]
    agreement, metrics = shared_words(alone, expected), server.settled_metrics()
    same = sum(one == other for one, other in zip(crowded, itertools.cycle(alone)))
    decoded, failed = (metrics[f"signspot_device_{name}_total"] for name in ("decodes", "decode_failures"))
    say(f"words shared with the embedded reader: {agreement:.1%} of {sum(len(page.words) for page in expected)}")
    say(f"answers with {CROWD} in flight that equal the photo's alone: {same} of {len(crowded)}")
    say(f"JPEGs decoded on the device: {decoded:.0f}, and failed there: {failed:.0f}")
    return agreement >= LEAST_AGREEMENT and not failed


def measure(server: LocalServer, args: argparse.Namespace) -> None:
    analyzer = Analyzer(args.photos, args.out)
    analyzer.measure(server.endpoint, max(args.concurrency), args.seconds)  # so that every spotter has been used
    meter, points, costs = Meter(server), [], {}
    for count in args.concurrency:
        points.append(analyzer.measure(server.endpoint, count, args.seconds))
        costs[count] = meter.read()
        say(f"{points[-1]} {costs[count]}")
    (args.out / "perf.md").write_text(report := f"{table(points)}\n{cost_table(costs)}")
    plot(points, args.out / "perf.png")
    print(report)


def say(message: str) -> None:
    print(time.strftime("%X"), message, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--repository", type=Path, help="one that was exported before")
    parser.add_argument("--rehearse", action="store_true", help="run all of it on CPU tensors")
    parser.add_argument("--concurrency", type=int, nargs="+", help="default: from 1 to 256, or to 4 in a rehearsal")
    parser.add_argument("--seconds", type=float, help="at each concurrency (default: 12, or 30 in a rehearsal)")
    parser.add_argument("--out", type=Path, default=Path("build/gpu-bench"))
    args = parser.parse_args()
    args.concurrency = args.concurrency or ([1, 4] if args.rehearse else [1, 8, 32, 64, 128, 256])
    args.seconds = args.seconds or (30 if args.rehearse else 12)
    args.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        repository = Path(scratch, "models")
        shutil.copytree(args.repository, repository) if args.repository else export(repository, args.rehearse)
        if args.rehearse:
            move_to_cpu(repository)
        expected = pages_of(Reader().read_all(args.photos))
        say("starting the server")
        with LocalServer("--repository", repository) as server:
            try:
                say("ready")
                agrees = check_words(server, args.photos, expected)
                measure(server, args)
            finally:
                (args.out / "server.log").write_text(server.log, "utf-8")
    if not agrees:
        raise SystemExit("the server's words differ too much, or the device failed to decode a photo")


if __name__ == "__main__":
    main()
