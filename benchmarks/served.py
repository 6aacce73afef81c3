"""The CPU server beside the embedded reader on the same photos, and what a served photo costs the host.

python benchmarks/served.py PHOTO...
"""

from __future__ import annotations

import argparse
import math
import time
from collections import Counter
from pathlib import Path

import numpy as np

from signspot.images import decode_pages
from signspot.reader import Reader
from signspot.serving.local import LocalServer
from signspot_client import Client

GOAL = 2000  # photos a second


def cpu_seconds(server: LocalServer) -> Counter[str]:
    """By model, with Triton's own process under its name."""
    used: Counter[str] = Counter()
    for process in server.processes():
        model = next((Path(part).parts[-3] for part in process.cmdline() if part.endswith("model.py")), "tritonserver")
        used[model] += sum(process.cpu_times()[:2])
    return used


def timed(server: LocalServer, reader: Reader | Client, photos: list[bytes]) -> tuple[float, float]:
    """Seconds a photo: on the clock, and of CPU in this process and the server's."""
    before = time.perf_counter(), time.process_time() + cpu_seconds(server).total()
    list(reader.read_all(photos))
    after = time.perf_counter(), time.process_time() + cpu_seconds(server).total()
    return (after[0] - before[0]) / len(photos), (after[1] - before[1]) / len(photos)


def compare_throughput(server: LocalServer, client: Client, photos: list[bytes], rounds: int) -> None:
    reader = Reader()
    if list(client.read_all(photos)) != list(reader.read_all(photos)):
        raise SystemExit("the server and the embedded reader disagree")
    # Turn about, so that a noisy machine slows both alike.
    times = np.array([[timed(server, each, photos) for each in (reader, client)] for _ in range(rounds)])
    for kind, (embedded, served) in zip(("clock", "CPU"), times.T, strict=True):
        ratios = embedded / served
        print(
            f"{kind} ms a photo: embedded {np.median(embedded) * 1000:.0f}, served {np.median(served) * 1000:.0f}; ",
            end="",
        )
        print(f"served speed / embedded {np.median(ratios):.2f} ({ratios.min():.2f} to {ratios.max():.2f})")
    memory = sum(process.memory_full_info().pss for process in server.processes())
    print(f"server memory (PSS): {memory / 1e6:.0f} MB in {len(server.processes())} processes")


def measure_host(server: LocalServer, client: Client, photos: list[bytes]) -> None:
    """One photo at a time, so that nothing waits for a core."""
    metrics_before, cpu_before = server.settled_metrics(), cpu_seconds(server)
    for photo in photos:
        client.read(photo)
    metrics, cpu = server.settled_metrics() - metrics_before, cpu_seconds(server) - cpu_before
    calls = sum(value for name, value in metrics.items() if name.startswith("nv_inference_request_success"))
    started = time.process_time()
    pixels = np.mean([next(decode_pages(photo)).size / 3 for photo in photos])
    decoding = time.process_time() - started
    print(
        f"a photo: {pixels / 1e6:.1f} megapixels, {metrics['signspot_crops_total'] / len(photos):.0f} crops, ", end=""
    )
    print(f"{calls / len(photos) - 2:.1f} calls to network models")
    for name, seconds in {
        "spotter, apart from networks (CPU)": metrics["signspot_host_seconds_total"],
        "  of which decoding (CPU)": decoding,
        "spotter, with its calls and sampler (CPU)": cpu["spotter"],
        "tritonserver (CPU)": cpu["tritonserver"],
        "networks' processes (CPU)": cpu.total() - cpu["spotter"] - cpu["tritonserver"],
    }.items():
        each = seconds / len(photos)
        print(f"{name:45} {each * 1000:6.1f} ms a photo, {math.ceil(each * GOAL):4} cores at {GOAL} photos/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    photos = [path.read_bytes() for path in args.photos]
    with LocalServer() as server, Client(server.endpoint) as client:
        compare_throughput(server, client, photos, args.rounds)
        measure_host(server, client, photos)


if __name__ == "__main__":
    main()
