"""The clients, against the real server."""

import asyncio
import itertools
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from tritonclient.utils import InferenceServerException

from signspot.serving.local import HOST, free_ports
from signspot_client import (
    AsyncClient,
    BadImageError,
    BadOptionError,
    Client,
    Failure,
    ServerError,
    UnavailableError,
    failover,
)

ROOT = Path(__file__).parents[2]
EXAMPLES = re.findall(r"```(python|sh)\n(.*?)```", (ROOT / "docs/client.md").read_text("utf-8"), re.DOTALL)


@pytest.fixture
def nobody():
    return f"{HOST}:{free_ports(1)[0]}"


@pytest.mark.parametrize(("language", "code"), EXAMPLES, ids=["blocking", "asyncio", "tritonclient", "curl"])
def test_the_examples_in_the_docs_run(server, photos, tmp_path, language, code):
    (tmp_path / "photo.jpg").write_bytes(photos[0])
    code = code.replace(":8001", f":{server.grpc_port}").replace(":8000", f":{server.http_port}")
    shell = sys.executable if language == "python" else "sh"
    assert "PHỞ BÒ" in subprocess.check_output([shell, "-c", code], cwd=tmp_path, encoding="utf-8")
    if language == "sh":
        assert "slow" in subprocess.check_output([shell, "-c", code.replace("fast", "slow")], cwd=tmp_path, text=True)


def test_the_command_line_gives_the_same_through_a_server(server, photos, tmp_path):
    (tmp_path / "a.jpg").write_bytes(photos[0])
    (tmp_path / "b.jpg").write_bytes(b"junk")
    read = [sys.executable, "-m", "signspot", "read", "--format", "jsonl", tmp_path]
    embedded, served = (
        subprocess.run(read + more, capture_output=True) for more in ([], ["--server", server.endpoint])
    )
    assert (served.returncode, served.stdout) == (embedded.returncode, embedded.stdout)
    assert (served.returncode, len(served.stdout.splitlines())) == (1, 2)


def test_an_endless_stream_is_drawn_only_a_little_ahead(server, photos, pages):
    drawn = itertools.count()
    with Client(server.endpoint, concurrency=2) as client:
        results = client.read_all(photos[3] for _ in drawn)
        assert list(itertools.islice(results, 3)) == [pages[3]] * 3
        results.close()
    assert next(drawn) <= 3 + 4 * 2


def test_results_come_before_the_error_of_the_callers_generator(client, photos, pages):
    def breaking():
        yield from photos
        raise OSError("the camera is gone")

    results = client.read_all(breaking())
    assert list(itertools.islice(results, len(pages))) == pages
    with pytest.raises(OSError, match="camera"):
        next(results)


def test_asyncio_keeps_order_fails_over_and_stays_bounded(server, nobody, photos, pages):
    drawn = itertools.count()

    async def endless():
        for _ in drawn:
            yield photos[3]

    async def main():
        async with AsyncClient([nobody, server.endpoint], concurrency=3) as client:
            results = [result async for result in client.read_all([*photos, b"junk"])]
            assert results == [*pages, Failure("", "not an image")]
            with pytest.raises(BadImageError, match="empty"):
                await client.read(b"")
            stream = client.read_all(endless())
            assert await anext(stream) == pages[3]
            await stream.aclose()
            assert next(drawn) <= 3 + 2
            assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(main())


def test_an_address_that_never_answers_is_named(nobody, photos):
    with Client(nobody, retry_for=0.2) as client, pytest.raises(UnavailableError, match=nobody):
        list(client.read_all(photos))


@pytest.mark.parametrize("endpoints", ["", "localhost", "http://localhost:8001", "a:1,", []])
def test_a_malformed_endpoint_is_refused(endpoints):
    with pytest.raises(BadOptionError):
        Client(endpoints)


def test_retries_try_every_endpoint_and_then_back_off(monkeypatch):
    clock = [100.0]
    monkeypatch.setattr(failover.time, "monotonic", lambda: clock[0])
    endpoints = failover.Endpoints(["a:1", "b:1"])
    endpoints.reached = True
    attempts, tried, pauses = failover.Attempts(endpoints, timeout=600, retry_for=20), [], []
    with pytest.raises(UnavailableError, match="a:1, b:1"):
        while True:
            with attempts.attempt() as address:
                tried.append(address)
                raise InferenceServerException("down", "StatusCode.UNAVAILABLE")
            pauses.append(attempts.pause)
            clock[0] += attempts.pause
    assert all(set(tried[at : at + 2]) == {"a:1", "b:1"} for at in range(0, len(tried), 2))
    assert not any(pauses[::2])
    assert pauses[1] <= failover.FIRST_PAUSE < failover.LONGEST_PAUSE / 2 <= max(pauses) <= failover.LONGEST_PAUSE
    assert 18 <= sum(pauses) <= 20


def test_a_fault_gets_one_more_try_elsewhere():
    attempts, tried = failover.Attempts(failover.Endpoints(["a:1", "b:1"]), timeout=600, retry_for=20), []
    with pytest.raises(ServerError, match="bug"):
        while True:
            with attempts.attempt() as address:
                tried.append(address)
                raise InferenceServerException("bug", "StatusCode.INTERNAL")
    assert sorted(tried) == ["a:1", "b:1"]


def test_the_client_needs_nothing_else_and_its_types_need_no_grpc():
    code = """
import sys, signspot_client
assert "grpc" not in sys.modules and "numpy" not in sys.modules
for name in ("signspot", "PIL", "cv2", "onnxruntime"):
    sys.modules[name] = None
signspot_client.Client().close(), signspot_client.AsyncClient, signspot_client.Tls
"""
    subprocess.run([sys.executable, "-c", code], check=True)
    whole, alone = (
        tomllib.loads((ROOT / at / "pyproject.toml").read_text("utf-8"))["project"] for at in (".", "client")
    )
    assert alone["version"] == whole["version"]
    assert set(alone["dependencies"]) <= set(whole["dependencies"])
