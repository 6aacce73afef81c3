"""Needs a GPU. `make gpu-check` provides TensorRT and NVIDIA's image, and `make gpu-bench` onnxruntime-gpu."""

import importlib.util
import subprocess
import sys

import onnxruntime
import pytest
import torch

from signspot import Reader
from signspot.serving.device.sessions import CUDA
from signspot.serving.local import LocalServer
from signspot_client import Client

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
needs_tensorrt = pytest.mark.skipif(not importlib.util.find_spec("tensorrt"), reason="needs TensorRT")
needs_provider = pytest.mark.skipif(CUDA not in onnxruntime.get_available_providers(), reason="needs onnxruntime-gpu")


@pytest.mark.server
@pytest.mark.parametrize(
    "flags",
    [
        pytest.param(["--cuda"], marks=needs_provider),
        pytest.param(["--tensorrt"], marks=needs_tensorrt),
        pytest.param(["--tensorrt", "--on-gpu"], marks=needs_tensorrt),
        pytest.param(["--tensorrt", "--calibration"], marks=needs_tensorrt),
    ],
    ids=" ".join,
)
def test_the_gpu_reads_what_the_embedded_reader_does(photos, pages, tmp_path, flags):
    files = [tmp_path / f"photo{number}" for number in range(len(photos))]
    for file, photo in zip(files, photos, strict=True):
        file.write_bytes(photo)
    export = [sys.executable, "-m", "signspot", "export", "--out", tmp_path / "models", *flags]
    subprocess.run(export + files * ("--calibration" in flags), check=True)
    with LocalServer("--repository", tmp_path / "models") as server:
        with Client(server.endpoint, concurrency=64) as client:
            served = list(client.read_all(photos * 32))
        metrics = server.settled_metrics()
    assert [page.text for page in served] == [page.text for page in pages * 32]
    assert 0 < metrics["signspot_batches_total"] < metrics["signspot_pages_total"]
    assert metrics["signspot_device_decodes_total"] == (0 if "--on-gpu" in flags else 32)
    assert metrics["signspot_device_decode_failures_total"] == 0


@needs_provider
def test_the_embedded_reader_reads_the_same_on_cuda(photos, pages, tmp_path):
    subprocess.run([sys.executable, "-m", "signspot", "export", "--float", "--out", tmp_path / "float"], check=True)
    on_gpu = Reader(weights=tmp_path / "float", device="cuda").read_all(photos)
    assert [page.text for page in on_gpu] == [page.text for page in pages]
