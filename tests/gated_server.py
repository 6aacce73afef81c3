"""A real server whose trunk the tests can hold or break."""

from contextlib import contextmanager

from signspot.networks.weights import Weights
from signspot.serving.local import LocalServer, wait_until
from signspot.serving.repository import GPU_CONFIG, read_config, write_cpu_repository, write_model

QUEUED = 'nv_inference_pending_request_count{model="spotter",version="1"}'
AT_TRUNK = 'nv_inference_pending_request_count{model="trunk",version="1"}'
GATE = """
import contextlib, pathlib, time
gate, fault = pathlib.Path({gate!r}), pathlib.Path({fault!r})
fault.unlink(missing_ok=True)
class TritonPythonModel(TritonPythonModel):
    def execute(self, requests):
        with contextlib.suppress(FileNotFoundError), gate.open("r+") as held:
            held.write("x")
        while gate.exists():
            time.sleep(0.01)
        if fault.exists() and requests[0].inputs()[0].as_numpy()[:, 0, 0, 0].min() <= int(fault.read_text()):
            raise RuntimeError("a fault")
        return super().execute(requests)
"""


class GatedServer(LocalServer):
    """Two spotters. Its trunk can be held, so that no test depends on how fast it reads.

    Until the next restart, the trunk fails on a picture whose corner is no redder than the number in `fault`.
    """

    def __init__(self, folder, queue=None):
        self.gate, self.fault = folder / "gate", folder / "fault"
        write_cpu_repository(folder / "models", Weights.open(), cores=2, queue=queue)
        trunk = read_config(folder / "models/trunk" / GPU_CONFIG)
        trunk.instance_group[0].count = 1
        write_model(folder / "models", trunk)
        with (folder / "models/trunk/1/model.py").open("a") as script:
            script.write(GATE.format(gate=str(self.gate), fault=str(self.fault)))
        super().__init__("--repository", folder / "models")

    @contextmanager
    def stalled(self):
        self.gate.touch()
        try:
            yield
        finally:
            self.gate.unlink()

    def occupied(self, pool, client, photos):
        """While stalled, gives each spotter one of `photos`, so that all later requests wait together."""
        calls = []
        for photo in photos:
            calls.append(pool.submit(client.read, photo))
            wait_until(lambda: self.gate.read_text().count("x") + self.metrics()[AT_TRUNK] == len(calls))
        return calls
