"""How many cores this process may use."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def usable_cores(root: Path = Path("/")) -> int:
    """A container sees all its machine's cores, but is throttled once it has used its quota."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *(math.ceil(quota) for quota in _quotas(root) if quota > 0)])


def _quotas(root: Path) -> Iterator[float]:
    """In cores, for the process's control groups and those above them."""
    membership, mount = root / "proc/self/cgroup", root / "sys/fs/cgroup"
    for entry in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, name = entry.split(":", 2)
        group = Path(name.lstrip("/"))
        for level in (group, *group.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                if not controllers:
                    quota, period = (mount / level / "cpu.max").read_text().split()
                    yield int(quota) / int(period)
                elif "cpu" in controllers.split(","):
                    folder = mount / "cpu" / level
                    yield int((folder / "cpu.cfs_quota_us").read_text()) / int(
                        (folder / "cpu.cfs_period_us").read_text()
                    )
