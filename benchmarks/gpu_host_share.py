"""What the GPU path costs the host, measured with no GPU: the GPU's spotter on CPU tensors, less the device's share.

python benchmarks/gpu_host_share.py PHOTO...
"""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

import numpy as np
from served_costs import Meter

from signspot.networks.weights import Weights
from signspot.serving.local import LocalServer
from signspot.serving.repository import GPU_CONFIG, SPOTTER, TEMPLATES, read_config, write_cpu_repository, write_model
from signspot_client import Client

# Added to the spotter's model.py. It leaves out launching the kernels too, which a host with a GPU would still do.
TIMING = """
import time
from signspot.serving.device import jpegs, pictures, sampling

spent = []

def timed(function):
    def call(*args):
        started = time.thread_time()
        result = function(*args)
        spent.append(time.thread_time() - started)
        return result
    return call

for name in ("__init__", "sheets", "unbend", "colours"):
    setattr(pictures.DevicePictures, name, timed(getattr(pictures.DevicePictures, name)))
jpegs.decode_jpeg, sampling.sample = timed(jpegs.decode_jpeg), timed(sampling.sample)

class TritonPythonModel(TritonPythonModel):
    def execute(self, requests):
        super().execute(requests)
        with open({log!r}, "a") as log:
            print(len(requests), 1000 * sum(spent), file=log)
        spent.clear()
"""


def write_repository(repository: Path, log: Path) -> None:
    """The CPU server's networks, behind two spotters with the GPU's settings."""
    write_cpu_repository(repository, Weights.open(), cores=2, queue=None)
    spotter = read_config(repository / SPOTTER / GPU_CONFIG)
    spotter.parameters.MergeFrom(read_config(TEMPLATES / SPOTTER / GPU_CONFIG).parameters)
    spotter.parameters["device"].string_value = "cpu"
    with (write_model(repository, spotter) / "model.py").open("a") as script:
        script.write(TIMING.format(log=str(log)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    photos = parser.parse_args().photos
    with tempfile.TemporaryDirectory() as scratch:
        write_repository(repository := Path(scratch, "models"), log := Path(scratch, "log"))
        with LocalServer("--repository", repository) as server, Client(server.endpoint, concurrency=32) as client:
            list(client.read_all(photos[:32]))
            meter = Meter(server)
            log.unlink()
            list(client.read_all(photos))
            costs = meter.read()
        count, total = np.loadtxt(log, ndmin=2).sum(0)
    device = total / count
    print(f"a photo: {costs.calls:.1f} calls to networks, and {device:.1f} ms of CPU in place of the device")
    print(f"without that, ms of CPU: spotter {costs.spotter - device:.1f}, tritonserver {costs.triton:.1f}")


if __name__ == "__main__":
    main()
