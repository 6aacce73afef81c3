"""Puts a repository in place, checks the machine, and serves."""

from __future__ import annotations

import fcntl
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from signspot.serving import installation, preflight
from signspot.serving.repository import GPU_CONFIG, SPOTTER, read_config
from signspot.serving.supervisor import ENTRANCES, Supervisor
from signspot.serving.triton import Address
from signspot_client import BadOptionError


def serve(write_repository: Callable[[Path], None], address: Address, drain_seconds: float) -> None:
    with tempfile.TemporaryDirectory(prefix="signspot-") as scratch:
        # The lock keeps systemd's cleaner of old temporary files away from a server that runs for weeks.
        fcntl.flock(os.open(scratch, os.O_RDONLY), fcntl.LOCK_SH)
        write_repository(repository := Path(scratch, "models"))
        configs = {path.parent.name: read_config(path) for path in repository.glob(f"*/{GPU_CONFIG}")}
        in_python = [config for config in configs.values() if config.backend == "python"]
        preflight.check_shared_memory(sum(group.count for config in in_python for group in config.instance_group))
        if any(config.backend == "tensorrt" for config in configs.values()):
            server = installation.from_path(Path(scratch))
        else:
            server = installation.from_wheel(
                Path(scratch), configs[SPOTTER].parameters["device"].string_value == "cuda"
            )
        Supervisor(server, repository, address, drain_seconds).run()


def link_repository(exported: Path, repository: Path) -> None:
    """The supervisor changes its repository when it drains, so it gets a private one, made of links."""
    if not all((exported / name / GPU_CONFIG).is_file() for name in (*ENTRANCES, SPOTTER)):
        raise BadOptionError(f"{exported} is no repository from this version's signspot export --tensorrt or --cuda")
    shutil.copytree(exported.resolve(), repository, copy_function=os.symlink)
