"""What a served photo costs the host, from the server's processes and its metrics."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from signspot.serving.local import LocalServer
from signspot.serving.repository import SPOTTER
from signspot_client import protocol


class Costs(NamedTuple):
    """For a photo. Times are milliseconds of CPU."""

    batch: float  # the photos that it was read with
    calls: float  # to networks
    steps: float  # the spotter's own, with decoding
    spotter: float  # with its calls
    triton: float
    networks: float


def cpu_seconds(server: LocalServer) -> Counter[str]:
    """By model, with Triton's own process under its name."""
    used: Counter[str] = Counter()
    for process in server.processes():
        model = next((Path(part).parts[-3] for part in process.cmdline() if part.endswith("model.py")), "tritonserver")
        used[model] += sum(process.cpu_times()[:2])
    return used


class Meter:
    def __init__(self, server: LocalServer) -> None:
        self._server, self._metrics, self._cpu = server, server.settled_metrics(), cpu_seconds(server)

    def read(self) -> Costs:
        """Over the photos since the last reading."""
        cpu, metrics = cpu_seconds(self._server), self._server.settled_metrics()
        used, added, self._cpu, self._metrics = cpu - self._cpu, metrics - self._metrics, cpu, metrics
        photos, spotter = added["signspot_pages_total"], used[SPOTTER] + used[protocol.MODEL]
        networks = used.total() - spotter - used["tritonserver"]
        seconds = (added["signspot_host_seconds_total"], spotter, used["tritonserver"], networks)
        batch, calls = photos / added["signspot_batches_total"], added["signspot_network_calls_total"] / photos
        return Costs(batch, calls, *(1000 * each / photos for each in seconds))


def cost_table(costs: dict[int, Costs]) -> str:
    head = "| In flight | Batch | Calls | Own steps, ms | Spotter, ms | `tritonserver`, ms | Networks, ms |"
    rows = [f"| {count} | {' | '.join(f'{value:.1f}' for value in each)} |" for count, each in costs.items()]
    return "\n".join([head, "|---" * 7 + "|", *rows, ""])
