"""Kill, drain and overload, against the real server."""

import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from tritonclient.grpc import InferenceServerClient
from tritonclient.utils import InferenceServerException

from gated_server import QUEUED, GatedServer
from pictures import render
from signspot.serving import preflight
from signspot.serving.local import HOST, LocalServer, free_ports, wait_until
from signspot.serving.triton import http_request
from signspot_client import Client, DeadlineError, Failure, SignspotError, UnavailableError, connection

pytestmark = pytest.mark.server


def shared_memory(server):
    return list(Path("/dev/shm").glob(f"signspot_{server.process.pid}_*"))


def model_processes(server, name):
    return [each for each in server.processes() if any(f"/{name}/1/model.py" in part for part in each.cmdline())]


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def small_server(tmp_path_factory):
    with GatedServer(tmp_path_factory.mktemp("gated"), queue=2) as running:
        yield running


@pytest.mark.parametrize(
    ("victim", "fate"), [("svtr", signal.SIGKILL), ("spotter", signal.SIGSTOP), ("tritonserver", signal.SIGKILL)]
)
def test_a_killed_or_frozen_process_is_replaced_and_the_client_loses_nothing(small_server, photos, pages, victim, fate):
    server = small_server
    before, regions = server.processes(), shared_memory(server)
    restarts = server.log.count("signspot: ready")
    with Client(server.endpoint, concurrency=2, retry_for=30) as client:
        results = client.read_all(photos * 3)
        first = next(results)
        (before if victim == "tritonserver" else model_processes(server, victim))[0].send_signal(fate)
        wait_until(lambda: not server.ready)
        assert [first, *results] == pages * 3
    wait_until(lambda: server.log.count("signspot: ready") == restarts + 1)
    assert server.ready
    assert all(map(gone, before))
    assert regions
    assert not any(region.exists() for region in regions)


def test_a_network_that_fails_on_one_image_costs_only_that_one(small_server, photos, pages):
    small_server.fault.write_text("0")
    log = small_server.log
    with Client(small_server.endpoint, concurrency=2) as client:
        first, failed, last = client.read_all([photos[0], render([], background="black").encode(), photos[3]])
    small_server.fault.unlink()
    assert [first, last] == [pages[0], pages[3]]
    assert "a fault" in failed.error
    assert "restarting" not in small_server.log.removeprefix(log)


def test_a_network_that_fails_on_everything_is_restarted(small_server, photos, pages):
    restarts = small_server.log.count("signspot: ready")
    with Client(small_server.endpoint, concurrency=1) as client:
        assert client.read(photos[3]) == pages[3]
        small_server.fault.write_text("255")
        assert list(client.read_all([photos[3]] * 4))[-1] == pages[3]
    wait_until(lambda: small_server.log.count("signspot: ready") == restarts + 1)


@pytest.mark.parametrize("which", [3, 2], ids=["ensemble", "front"])
def test_a_full_queue_refuses_at_once_and_the_rest_are_answered(small_server, photos, pages, which):
    with Client(small_server.endpoint, retry_for=0) as impatient, ThreadPoolExecutor(24) as pool:
        with small_server.stalled():
            calls = [pool.submit(impatient.read, photos[which]) for _ in range(24)]
            # No request can finish now, so these were refused without waiting for one.
            wait_until(lambda: sum(call.done() for call in calls) >= 12)
        refused = [error for call in calls if (error := call.exception())]
        answered = [call.result() for call in calls if not call.exception()]
    assert all(isinstance(error, UnavailableError) and "queue" in str(error) for error in refused)
    assert len(answered) >= 2
    assert answered == [pages[which]] * len(answered)


def test_a_patient_client_gets_everything_through_a_full_queue(small_server, photos, pages):
    with Client(small_server.endpoint, concurrency=16) as client:
        assert list(client.read_all([photos[3]] * 16)) == [pages[3]] * 16


def test_a_deadline_costs_only_its_own_image(small_server, photos):
    with Client(small_server.endpoint, timeout=0.3) as client, small_server.stalled():
        with pytest.raises(DeadlineError, match=r"within 0\.3 s"):
            client.read(photos[3])
        (result,) = client.read_all([photos[3]])
        assert isinstance(result, Failure)


def test_sigterm_finishes_accepted_requests_and_leaves_nothing(photos, pages, tmp_path):
    with GatedServer(tmp_path) as server, Client(server.endpoint, retry_for=0) as client:
        processes = server.processes()
        with ThreadPoolExecutor(4) as pool, server.stalled():
            calls = server.occupied(pool, client, photos[:2]) + [pool.submit(client.read, each) for each in photos[2:]]
            wait_until(lambda: server.metrics()[QUEUED] == 2)
            server.process.terminate()
            wait_until(lambda: not server.ready)
            for photo in photos[0], photos[2]:  # one for each of the callers' two models
                with pytest.raises(UnavailableError):
                    client.read(photo)
            with pytest.raises(subprocess.TimeoutExpired):
                server.process.wait(0.5)
            assert not any(call.done() for call in calls)
        assert [call.result() for call in calls] == pages
        assert server.process.wait(60) == 0
        assert "unfinished" not in server.log
        assert all(map(gone, processes))
        assert shared_memory(server) == []


def test_a_silent_connection_is_given_up(small_server, photos, monkeypatch):
    """With the client's waits for pings cut to a second. gRPC's own minute would run into the deadline."""
    options = [(name, 1000 if value == 15_000 else value) for name, value in connection.CHANNEL_OPTIONS]
    monkeypatch.setattr(connection, "CHANNEL_OPTIONS", options)
    frozen = [psutil.Process(small_server.process.pid), small_server.processes()[0]]
    with Client(small_server.endpoint, timeout=30, retry_for=0) as client:
        client.read(photos[3])
        try:
            for process in frozen:
                process.suspend()
            with pytest.raises(UnavailableError):
                client.read(photos[3])
        finally:
            for process in reversed(frozen):
                process.resume()


def test_with_one_of_two_servers_killed_no_image_is_lost(server, photos, pages, tmp_path):
    with GatedServer(tmp_path) as doomed, Client([doomed.endpoint, server.endpoint], concurrency=4) as client:
        processes = doomed.processes()
        with ThreadPoolExecutor(1) as pool, doomed.stalled():
            reading = pool.submit(lambda: list(client.read_all(photos * 4)))
            wait_until(lambda: doomed.gate.read_text())
            doomed.process.send_signal(signal.SIGSTOP)  # or it would start another
            os.killpg(processes[0].pid, signal.SIGKILL)
            try:
                assert reading.result() == pages * 4
            finally:
                doomed.process.terminate()
                doomed.process.send_signal(signal.SIGCONT)
        assert doomed.process.wait(60) == 0
        assert shared_memory(doomed) == []


def test_a_killed_supervisor_leaves_no_server(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with LocalServer("--cores", 1) as server:
        processes = server.processes()
        server.process.kill()
        wait_until(lambda: all(map(gone, processes)))
        assert shared_memory(server) == []


def test_it_listens_on_loopback_only(server):
    listening = [each.laddr for each in server.processes()[0].net_connections() if each.status == "LISTEN"]
    assert {address.port for address in listening} == {server.grpc_port, server.http_port, server.metrics_port}
    assert {address.ip.removeprefix("::ffff:") for address in listening} == {HOST}


def test_callers_cannot_change_the_server(server):
    with InferenceServerClient(server.endpoint) as plain:
        for change in (
            lambda: plain.unload_model("trunk"),
            lambda: plain.load_model("trunk"),
            lambda: plain.update_log_settings({"log_info": True}),
            plain.get_trace_settings,
            plain.unregister_system_shared_memory,
        ):
            with pytest.raises(InferenceServerException, match="restricted"):
                change()
    for path in ("/v2/repository/index", "/v2/repository/models/trunk/unload", "/v2/systemsharedmemory/unregister"):
        assert http_request(HOST, server.http_port, "POST", path) is None
    assert server.ready


def test_a_taken_port_is_named(server):
    http_port, metrics_port = free_ports(2)
    ports = [f"--grpc-port={server.grpc_port}", f"--http-port={http_port}", f"--metrics-port={metrics_port}"]
    run = subprocess.run([sys.executable, "-m", "signspot", "serve", *ports], capture_output=True, text=True)
    assert run.returncode == 2
    assert f"{server.endpoint}: address already in use; change --grpc-port" in run.stderr
    with socket.create_server((HOST, 0)) as other, pytest.raises(SignspotError, match="--http-port"):
        preflight.check_ports(HOST, {"--http-port": other.getsockname()[1]})


def test_dockers_default_shared_memory_is_named(monkeypatch):
    monkeypatch.setattr(preflight.shutil, "disk_usage", lambda _: SimpleNamespace(free=64 * 2**20))
    with pytest.raises(SignspotError, match=r"/dev/shm has 64 MiB.*--shm-size"):
        preflight.check_shared_memory(7)


def test_another_system_is_told_that_it_needs_linux():
    code = """
import sys, signspot.cli.main, signspot.networks.weights, tempfile
sys.platform, sys.modules["fcntl"], sys.modules["find_libpython"] = "win32", None, None
sys.exit(signspot.cli.main.main(["serve"]))
"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.returncode == 2
    assert "serve needs Linux" in run.stderr
