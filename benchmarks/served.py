"""The CPU server beside the embedded reader on the same photos, and what a served photo costs the host.

python benchmarks/served.py PHOTO...
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path

import numpy as np
from served_costs import Meter, cost_table, cpu_seconds

from signspot.reader import Reader
from signspot.serving.local import LocalServer
from signspot_client import Client

IN_FLIGHT = (1, 8, 32)


def timed(server: LocalServer, reader: Reader | Client, photos: list[bytes]) -> tuple[float, float]:
    """Seconds a photo: on the clock, and of CPU in this process and the server's."""
    before = time.perf_counter(), time.process_time() + cpu_seconds(server).total()
    list(reader.read_all(photos))
    after = time.perf_counter(), time.process_time() + cpu_seconds(server).total()
    return (after[0] - before[0]) / len(photos), (after[1] - before[1]) / len(photos)


def compare_throughput(server: LocalServer, client: Client, photos: list[bytes], rounds: int) -> None:
    reader = Reader()
    list(reader.read_all(photos[:4]))  # loads its graphs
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


def measure_costs(server: LocalServer, photos: list[bytes]) -> None:
    expected, meter, costs = list(Reader().read_all(photos)), Meter(server), {}
    for count in IN_FLIGHT:
        with Client(server.endpoint, concurrency=count) as client:
            if list(client.read_all(photos)) != expected:
                raise SystemExit(f"with {count} in flight, the server and the embedded reader disagree")
        costs[count] = meter.read()
    print(cost_table(costs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    photos = [path.read_bytes() for path in args.photos]
    with LocalServer() as server, Client(server.endpoint) as client:
        measure_costs(server, photos)
        compare_throughput(server, client, photos, args.rounds)


if __name__ == "__main__":
    main()
