"""`signspot serve`."""

from __future__ import annotations

import argparse
import logging
import sys
from functools import partial
from pathlib import Path

from signspot.cores import usable_cores
from signspot.networks.weights import Weights
from signspot_client import BadOptionError, SignspotError

if sys.platform == "linux":  # elsewhere the [serve] extra cannot be installed, so its absence is not the cause
    from signspot.serving import launch, preflight
    from signspot.serving.repository import write_cpu_repository
    from signspot.serving.triton import Address

MOST_CORES = 16  # by default, since each core costs memory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens it to the network (default: %(default)s)")
    for name, port in (("grpc", 8001), ("http", 8000), ("metrics", 8002)):
        parser.add_argument(f"--{name}-port", type=int, default=port, metavar="N", help="default: %(default)s")
    parser.add_argument(
        "--drain-seconds", type=float, default=60, metavar="S", help="how long a stop waits for requests (default: 60)"
    )
    parser.add_argument("--repository", type=Path, metavar="DIR", help="serve what `signspot export` wrote for a GPU")
    cpu = parser.add_argument_group("on a CPU")
    cpu.add_argument("--weights", metavar="DIR", help="a weights folder (default: the shipped one)")
    cpu.add_argument("--cores", type=int, metavar="N", help=f"default: all that are allowed, up to {MOST_CORES}")
    cpu.add_argument("--queue", type=int, metavar="N", help="requests that may wait; more are refused (default: 64)")


def run(args: argparse.Namespace) -> int:
    if sys.platform != "linux":
        raise SignspotError("serve needs Linux, as Triton does: use WSL 2 or a container. `read --server` works here")
    logging.basicConfig(format="signspot: %(message)s", level=logging.INFO, stream=sys.stderr)
    ports = {"--grpc-port": args.grpc_port, "--http-port": args.http_port, "--metrics-port": args.metrics_port}
    preflight.check_ports(args.host, ports)
    launch.serve(partial(_write_repository, args), Address(args.host, *ports.values()), args.drain_seconds)
    return 0


def _write_repository(args: argparse.Namespace, repository: Path) -> None:
    if args.repository:
        if any(value is not None for value in (args.weights, args.cores, args.queue)):
            raise BadOptionError(
                "--weights, --cores and --queue do not go with --repository: its config.pbtxt files decide"
            )
        launch.link_repository(args.repository, repository)
        return
    if any(value is not None and value < 1 for value in (args.cores, args.queue)):
        raise BadOptionError("--cores and --queue must be at least 1")
    cores = args.cores or min(usable_cores(), MOST_CORES)
    write_cpu_repository(repository, Weights.open(args.weights), cores, args.queue)
