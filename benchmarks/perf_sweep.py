"""Runs Triton's perf_analyzer on JPEGs over a concurrency sweep, and writes a table and a plot.

python benchmarks/perf_sweep.py PHOTO... [--server HOST:PORT]
"""

from __future__ import annotations

import argparse
import base64
import csv
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from signspot.serving.local import LocalServer
from signspot_client import protocol

WHEEL = "tritonclient==2.51.0"  # its perf_analyzer runs on any current Linux; later ones need glibc 2.38
LIBRARIES = {"libb64.so.0d": "libb64-*", "libcudart.so.12": "libcudart-*"}


class Point(NamedTuple):
    concurrency: int
    throughput: float
    p50: float
    p95: float
    p99: float


def find_analyzer(folder: Path) -> tuple[str, dict[str, str]]:
    """The one on PATH, or else NVIDIA's from `WHEEL`, with the libraries that the [serve] extra brought."""
    if installed := shutil.which("perf_analyzer"):
        return installed, dict(os.environ)
    binary = folder / "bin" / "perf_analyzer"
    if not binary.exists():
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-t", folder, WHEEL], check=True)
        binary.chmod(0o755)
    for name, pattern in LIBRARIES.items():
        shutil.copyfile(next(Path(sysconfig.get_path("platlib"), "nvidia_pytriton.libs").glob(pattern)), folder / name)
    return str(binary), os.environ | {"LD_LIBRARY_PATH": str(folder)}


class Analyzer:
    def __init__(self, photos: list[Path], folder: Path) -> None:
        self._binary, self._environment = find_analyzer(folder / "analyzer")
        self._requests, self._report = folder / "requests.json", folder / "report.csv"
        files = (photo.read_bytes() for photo in photos)
        tensors = ({"content": {"b64": base64.b64encode(data).decode()}, "shape": [len(data)]} for data in files)
        self._requests.write_text(json.dumps({"data": [{protocol.INPUT: tensor} for tensor in tensors]}))

    def measure(self, endpoint: str, concurrency: int, seconds: float) -> Point:
        """Over three windows, however they differ: on a shared machine the rule of stable ones may never be met."""
        flags = [f"--concurrency-range={concurrency}", f"--input-data={self._requests}", "--async"]
        flags += [f"--measurement-interval={round(seconds * 1000 / 3)}", "--stability-percentage=999"]
        command = [self._binary, "-m", protocol.PICTURE_MODEL, "-i", "grpc", "-u", endpoint, "-f", str(self._report)]
        run = subprocess.run([*command, *flags], env=self._environment, capture_output=True, text=True)
        if run.returncode:
            raise SystemExit(f"perf_analyzer failed:\n{run.stdout}{run.stderr}")
        (row,) = csv.DictReader(self._report.read_text().splitlines())
        latencies = (int(row[f"p{percent} latency"]) / 1000 for percent in (50, 95, 99))
        return Point(concurrency, float(row["Inferences/Second"]), *latencies)


def table(points: list[Point]) -> str:
    rows = [f"| {p.concurrency} | {p.throughput:.1f} | {p.p50:.0f} | {p.p95:.0f} | {p.p99:.0f} |" for p in points]
    return "\n".join(["| Concurrency | Photos/s | p50 ms | p95 ms | p99 ms |", "|---|---|---|---|---|", *rows, ""])


def plot(points: list[Point], path: Path) -> None:
    figure = Figure((6, 3.6), layout="constrained")
    axes = figure.subplots()
    for name in ("p50", "p95"):
        axes.plot([p.throughput for p in points], [getattr(p, name) for p in points], "o-", label=name)
    for point in points:
        axes.annotate(str(point.concurrency), (point.throughput, point.p50), (7, -8), textcoords="offset points")
    axes.set(xlabel="photos/s", ylabel="latency, ms", title="Labels give the requests in flight", ylim=(0, None))
    axes.set_xlim(0, 1.1 * max(point.throughput for point in points))
    axes.legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--server", metavar="HOST:PORT", help="default: a CPU server started for the run")
    parser.add_argument("--concurrency", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    parser.add_argument("--seconds", type=float, default=20, help="at each concurrency")
    parser.add_argument("--out", type=Path, default=Path("build/perf"))
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        analyzer, endpoint = Analyzer(args.photos, args.out), args.server or stack.enter_context(LocalServer()).endpoint
        points = [analyzer.measure(endpoint, concurrency, args.seconds) for concurrency in args.concurrency]
    (args.out / "perf.md").write_text(table(points))
    plot(points, args.out / "perf.png")
    print(table(points))


if __name__ == "__main__":
    main()
