"""The queue, stalls and late errors, with a backend that the tests steer."""

import asyncio
import http.client
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import requests
import uvicorn

from sign_files import SIGN, pages
from signspot import Options
from signspot.serving.local import HOST, wait_until
from signspot.web import patience
from signspot.web.app import make_app
from signspot_client import AccessError, DeadlineError, ServerError, UnavailableError

PHOTO, SCAN = SIGN.encode(), pages("PDF", SIGN.image, SIGN.image)


class Steered:
    options, pictures_at_once, documents_at_once = Options(), 1, 1

    def __init__(self):
        self.gate, self.reading, self.begun, self.error, self.pages = threading.Event(), 0, 0, None, 1

    async def results(self, data, options):
        self.reading, self.begun = self.reading + 1, self.begun + 1
        try:
            while not self.gate.is_set():
                await asyncio.sleep(0.005)
            for number in range(self.pages):
                yield replace(SIGN.page(), page=number + 1, words=SIGN.words * 100)
            if self.error:
                raise self.error
        finally:
            self.reading -= 1


@pytest.fixture
def backend():
    steered = Steered()
    running = uvicorn.Server(uvicorn.Config(make_app(steered, queue=2), log_level="critical"))
    with socket.create_server((HOST, 0)) as listening, ThreadPoolExecutor(1) as pool:
        steered.port = listening.getsockname()[1]
        steered.url = f"http://{HOST}:{steered.port}/read"
        pool.submit(running.run, [listening])
        yield steered
        steered.gate.set()
        running.should_exit = True


def sent(backend, body, length=None, path="/read"):
    connection = http.client.HTTPConnection(HOST, backend.port, timeout=20)
    connection.request("POST", path, body, {"Content-Length": str(length or len(body))})
    return connection


def is_full(backend):
    return requests.post(backend.url).status_code == 503


def test_the_queue_is_bounded_and_one_who_leaves_it_is_never_read(backend):
    first = sent(backend, PHOTO)
    wait_until(lambda: backend.reading)
    for body in (PHOTO, PHOTO[:100]):
        second = sent(backend, body, len(PHOTO))
        wait_until(lambda: is_full(backend))
        assert requests.post(backend.url, PHOTO).headers["Retry-After"] == "2"
        second.close()
        wait_until(lambda: not is_full(backend))
    backend.gate.set()
    assert (first.getresponse().status, backend.begun) == (200, 1)


def test_a_stalled_upload_or_download_gives_up_its_place(backend, monkeypatch):
    monkeypatch.setattr(patience, "SECONDS", 0.2)
    assert sent(backend, PHOTO[:100], len(PHOTO)).getresponse().status == 408
    backend.pages = 10**9
    backend.gate.set()
    unread = sent(backend, SCAN, path="/read?format=jsonl")
    wait_until(lambda: backend.begun and not backend.reading)
    unread.close()


@pytest.mark.parametrize(
    ("kind", "status"), [(ServerError, 502), (AccessError, 502), (UnavailableError, 503), (DeadlineError, 504)]
)
def test_an_error_after_the_first_page_is_not_passed_off_as_success(backend, kind, status):
    backend.error = kind("it broke")
    backend.gate.set()
    answer = requests.post(f"{backend.url}?format=pdf", SCAN)
    assert (answer.status_code, answer.json()) == (status, {"error": "it broke"})
    _, last = requests.post(f"{backend.url}?format=jsonl", SCAN).text.splitlines()
    assert json.loads(last) == {"source": "", "error": "it broke"}
