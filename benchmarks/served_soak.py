"""Many clients send photos of mixed sizes, one in twenty of them bad. Each answer must be the embedded reader's.

python benchmarks/served_soak.py PHOTO...
"""

from __future__ import annotations

import argparse
import io
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from PIL import Image

from signspot.reader import Reader
from signspot.serving.local import LocalServer
from signspot_client import Client

LONG_SIDES = (64, 160, 320, 640, 1280, 3000)
BAD_SHARE = 0.05
PARTS = 6
ALLOWED_GROWTH = 1.1  # from the end of the second part, when every process has met most sizes


def resized(path: Path, side: int) -> bytes:
    image, file = Image.open(path).convert("RGB"), io.BytesIO()
    image.resize([max(length * side // max(image.size), 1) for length in image.size]).save(file, "JPEG")
    return file.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--requests", type=int, default=3000)
    parser.add_argument("--clients", type=int, default=16)
    args = parser.parse_args()
    good = [resized(path, side) for path in args.photos for side in LONG_SIDES]
    bad = [b"", b"not an image", good[-1][:3000]]
    expected = dict(zip(good + bad, Reader().read_all(good + bad), strict=True))
    chance, wrong, memory = random.Random(0), 0, []
    with LocalServer() as server, ExitStack() as stack, ThreadPoolExecutor(args.clients) as pool:
        clients = [stack.enter_context(Client(server.endpoint, concurrency=1)) for _ in range(args.clients)]

        def count_wrong(client: Client, files: list[bytes]) -> int:
            return sum(result != expected[file] for file, result in zip(files, client.read_all(files), strict=True))

        for part in range(1, PARTS + 1):
            files = [chance.choice(bad if chance.random() < BAD_SHARE else good) for _ in range(args.requests // PARTS)]
            wrong += sum(pool.map(count_wrong, clients, (files[n :: args.clients] for n in range(args.clients))))
            memory.append(sum(process.memory_full_info().pss for process in server.processes()))
            print(f"{part * len(files):6} requests, {wrong} wrong, {memory[-1] / 1e6:.0f} MB (PSS)", flush=True)
        restarted = "restarting" in server.log
    if wrong or restarted or memory[-1] > ALLOWED_GROWTH * memory[1]:
        raise SystemExit(f"failed: {wrong} wrong, restarted: {restarted}, memory x{memory[-1] / memory[1]:.2f}")


if __name__ == "__main__":
    main()
