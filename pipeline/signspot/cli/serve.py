"""`signspot serve`."""

from __future__ import annotations

import argparse
import fcntl
import logging
import os
import shutil
import sys
import tempfile
from pathlib import Path

from signspot.cores import usable_cores
from signspot.networks.weights import Weights
from signspot.serving import installation, preflight
from signspot.serving.repository import GPU_CONFIG, SPOTTER, read_config, write_cpu_repository
from signspot.serving.supervisor import Supervisor
from signspot.serving.triton import Address
from signspot_client import BadOptionError, protocol

MOST_CORES = 16  # by default, since each core costs memory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens it to the network (default: %(default)s)")
    for name, port in (("grpc", 8001), ("http", 8000), ("metrics", 8002)):
        parser.add_argument(f"--{name}-port", type=int, default=port, metavar="N", help="default: %(default)s")
    parser.add_argument(
        "--drain-seconds", type=float, default=60, metavar="S", help="how long a stop waits for requests (default: 60)"
    )
    parser.add_argument("--repository", type=Path, metavar="DIR", help="serve what `signspot export --tensorrt` wrote")
    cpu = parser.add_argument_group("on a CPU")
    cpu.add_argument("--weights", metavar="DIR", help="a weights folder (default: the shipped one)")
    cpu.add_argument("--cores", type=int, metavar="N", help=f"default: all that are allowed, up to {MOST_CORES}")
    cpu.add_argument("--queue", type=int, metavar="N", help="requests that may wait; more are refused (default: 64)")


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(format="signspot: %(message)s", level=logging.INFO, stream=sys.stderr)
    ports = {"--grpc-port": args.grpc_port, "--http-port": args.http_port, "--metrics-port": args.metrics_port}
    preflight.check_ports(args.host, ports)
    with tempfile.TemporaryDirectory(prefix="signspot-") as scratch:
        # The lock keeps systemd's cleaner of old temporary files away from a server that runs for weeks.
        fcntl.flock(os.open(scratch, os.O_RDONLY), fcntl.LOCK_SH)
        repository = Path(scratch, "models")
        (_link_repository if args.repository else _write_repository)(repository, args)
        configs = [read_config(path) for path in repository.glob(f"*/{GPU_CONFIG}")]
        preflight.check_shared_memory(
            sum(group.count for config in configs if config.backend == "python" for group in config.instance_group)
        )
        needs_gpu = any(config.backend == "tensorrt" for config in configs)
        server = installation.from_path() if needs_gpu else installation.from_wheel(Path(scratch))
        Supervisor(server, repository, Address(args.host, *ports.values()), args.drain_seconds).run()
    return 0


def _write_repository(repository: Path, args: argparse.Namespace) -> None:
    if any(value is not None and value < 1 for value in (args.cores, args.queue)):
        raise BadOptionError("--cores and --queue must be at least 1")
    cores = args.cores or min(usable_cores(), MOST_CORES)
    write_cpu_repository(repository, Weights.open(args.weights), cores, args.queue)


def _link_repository(repository: Path, args: argparse.Namespace) -> None:
    """The supervisor changes its repository when it drains, so it gets a private one, made of links."""
    if any(value is not None for value in (args.weights, args.cores, args.queue)):
        raise BadOptionError(
            "--weights, --cores and --queue do not go with --repository: its config.pbtxt files decide"
        )
    if not all((args.repository / name / GPU_CONFIG).is_file() for name in (protocol.MODEL, SPOTTER)):
        raise BadOptionError(f"{args.repository} is not a repository written by signspot export --tensorrt")
    shutil.copytree(args.repository.resolve(), repository, copy_function=os.symlink)
