"""Needs a GPU, TensorRT and the tritonserver of NVIDIA's image: `make gpu-check` provides the last two."""

import subprocess
import sys

import onnxruntime
import pytest
import torch

from signspot import Reader
from signspot.serving.local import LocalServer
from signspot_client import Client

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("variant", ["fp16", "on-gpu", "int8"])
def test_engines_read_what_the_embedded_reader_does(photos, pages, tmp_path, variant):
    files = [tmp_path / f"photo{number}" for number in range(len(photos))]
    for file, photo in zip(files, photos, strict=True):
        file.write_bytes(photo)
    flags = {"fp16": [], "on-gpu": ["--on-gpu", "unbend", "decode"], "int8": ["--calibration", *files]}[variant]
    export = [sys.executable, "-m", "signspot", "export", "--tensorrt", "--out", tmp_path / "models", *flags]
    subprocess.run(export, check=True)
    with LocalServer("--repository", tmp_path / "models") as server:
        with Client(server.endpoint, concurrency=32) as client:
            served = list(client.read_all(photos * 32))
        metrics = server.metrics()
    assert [page.text for page in served] == [page.text for page in pages * 32]
    labels = '{model="stage1",version="1"}'
    assert metrics[f"nv_inference_exec_count{labels}"] < metrics[f"nv_inference_request_success{labels}"]


@pytest.mark.skipif(
    "CUDAExecutionProvider" not in onnxruntime.get_available_providers(), reason="needs onnxruntime-gpu"
)
def test_the_embedded_reader_reads_the_same_on_cuda(photos, pages, tmp_path):
    subprocess.run([sys.executable, "-m", "signspot", "export", "--float", "--out", tmp_path / "float"], check=True)
    on_gpu = Reader(weights=tmp_path / "float", device="cuda").read_all(photos)
    assert [page.text for page in on_gpu] == [page.text for page in pages]
