"""One caller cannot stop the server, however long its document or large its file."""

import asyncio
import http.client
import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from tritonclient.grpc import InferenceServerClient, InferInput
from tritonclient.utils import InferenceServerException

from pictures import Text, encode, render
from signspot.images.limits import MAX_PAGES
from signspot.serving.local import HOST, wait_until
from signspot_client import AsyncClient, BadImageError, Client, parts, protocol
from signspot_client.sources import MAX_BYTES

PAGES = "signspot_pages_total"


def document(words, size=(200, 100)):
    pictures = {word: render([Text(word, 100, 50)], size=size).image.convert("1", dither=0) for word in set(words)}
    first, *others = (pictures[word] for word in words)
    return encode(first, "TIFF", save_all=True, append_images=others, compression="group4")


@pytest.fixture(scope="module")
def endless():
    """Takes minutes to read."""
    return document(["LONG"] * (MAX_PAGES // 2), (1200, 1600))


def call_plainly(plain, file, **more):
    image = InferInput(protocol.INPUT, [len(file)], "UINT8").set_data_from_numpy(np.frombuffer(file, np.uint8))
    return plain.infer(protocol.MODEL, [image], **more).as_numpy(protocol.OUTPUT).tobytes()


def test_a_document_read_in_parts_equals_one_read_whole(server, client, reader, monkeypatch):
    file = document(["ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN"])
    expected = list(reader.read_all([file]))
    monkeypatch.setattr(parts, "PART_SECONDS", 0)
    monkeypatch.setattr(parts, "READING_TO_SENDING", 0)

    async def in_asyncio():
        async with AsyncClient(server.endpoint) as other:
            return [result async for result in other.read_all([file, file])]

    assert list(client.read_all([file, file])) == asyncio.run(in_asyncio()) == expected * 2
    assert [page.page for page in expected] == list(range(1, 8))
    with pytest.raises(BadImageError, match="has 7 pages"):
        client.read(file)
    with InferenceServerClient(server.endpoint) as plain:
        assert protocol.decode_results(call_plainly(plain, file), "") == (expected, None)
        asked = {protocol.PART_PARAMETER: '{"first": 3, "seconds": 0}'}
        results, progress = protocol.decode_results(call_plainly(plain, file, parameters=asked), "")
    assert results == expected[2 : progress.next_page - 1] != []


@pytest.mark.parametrize("part", ["{", "[]", 7, '{"first": 0}', '{"first": 3}', '{"seconds": "1"}', '{"last": 1}'])
def test_a_malformed_part_is_refused(server, part):
    with InferenceServerClient(server.endpoint) as plain, pytest.raises(InferenceServerException) as refusal:
        call_plainly(plain, document(["ONE", "TWO"]), parameters={protocol.PART_PARAMETER: part})
    assert refusal.value.status() == "StatusCode.INVALID_ARGUMENT"


def test_pages_come_as_they_are_read_and_stop_when_the_caller_leaves(server, endless):
    before = server.settled_metrics()[PAGES]
    with Client(server.endpoint) as client, closing(client.read_all(endless)) as results:
        assert [page.page for page in itertools.islice(results, 3)] == [1, 2, 3]
    assert server.settled_metrics()[PAGES] - before < MAX_PAGES // 10


def test_photos_pass_plain_callers_documents_which_stop_when_they_leave(server, client, photos, pages, endless):
    before = server.settled_metrics()[PAGES]
    with ThreadPoolExecutor(4) as pool, InferenceServerClient(server.endpoint) as plain:
        calls = [pool.submit(call_plainly, plain, endless) for _ in range(4)]  # more than there are spotters
        wait_until(lambda: server.metrics()[PAGES] > before + 2)
        assert list(client.read_all(photos)) == pages
        assert not any(call.done() for call in calls)
    assert server.settled_metrics()[PAGES] - before < MAX_PAGES // 10


def test_over_http_a_document_is_read_until_its_caller_leaves(server, endless):
    before, raw = server.settled_metrics()[PAGES], {"Inference-Header-Content-Length": "0"}
    with closing(http.client.HTTPConnection(HOST, server.http_port)) as connection:
        for file, headers in ((document(["ONE"] * 5), {protocol.PART_PARAMETER: '{"first": 3}'}), (endless, {})):
            connection.request("POST", f"/v2/models/{protocol.MODEL}/infer", file, raw | headers)
            if headers:
                assert connection.getresponse().read().count(b'"source"') == 3
        wait_until(lambda: server.metrics()[PAGES] > before + 5)
    assert server.settled_metrics()[PAGES] - before < MAX_PAGES // 10


@pytest.mark.parametrize("model", [protocol.MODEL, protocol.PICTURE_MODEL])
def test_a_refused_upload_leaves_no_memory_behind(server, model):
    def held():
        regions = Path("/dev/shm").glob(f"signspot_{server.process.pid}_*")
        own = sum(each.rss - each.shared for each in (process.memory_info() for process in server.processes()))
        return own + sum(region.stat().st_blocks * 512 for region in regions)

    before, size = held(), MAX_BYTES + 2**20
    image = InferInput(protocol.INPUT, [size], "UINT8").set_data_from_numpy(np.ones(size, np.uint8))
    with InferenceServerClient(server.endpoint) as plain:
        answer = plain.infer(model, [image]).as_numpy(protocol.OUTPUT).tobytes()
    assert "larger than the limit" in json.loads(answer)["error"]
    wait_until(lambda: held() < before + size / 4, 20)
