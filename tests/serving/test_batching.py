"""Requests that wait together are read together, and none of them notices."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from gated_server import QUEUED, GatedServer
from pictures import render
from signspot import Reader
from signspot.serving.local import wait_until
from signspot_client import BadImageError, BadOptionError, Client, Options, ServerError

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def gated(tmp_path_factory):
    with GatedServer(tmp_path_factory.mktemp("gated")) as running:
        yield running


def together(server, photos, requests):
    """The finished calls for `requests`, each a client and a file, and what they added to the metrics."""
    before = server.settled_metrics()
    with Client(server.endpoint) as client, ThreadPoolExecutor(len(requests) + 2) as pool, server.stalled():
        server.occupied(pool, client, [photos[3]] * 2)
        calls = [pool.submit(own.read, file) for own, file in requests]
        wait_until(lambda: server.metrics()[QUEUED] == len(requests))
    return calls, server.settled_metrics() - before


def test_32_in_flight_share_calls_and_get_their_own_answers(gated, photos, pages):
    with Client(gated.endpoint) as client:
        calls, added = together(gated, photos, [(client, photos[n]) for n in (0, 1, 3) * 10])
    assert [call.result() for call in calls] == [pages[n] for n in (0, 1, 3) * 10]
    served = {name.split('"')[1]: count for name, count in added.items() if "request_success" in name}
    to_networks = sum(count for model, count in served.items() if model not in ("picture", "spotter"))
    assert added["signspot_network_calls_total"] == to_networks <= 4 * 32
    assert added["signspot_batches_total"] == 4


def test_a_bad_file_bad_options_or_a_failing_network_affect_only_their_own_request(gated, photos, pages):
    fast, black = Options(preset="fast"), render([], background="black").encode()
    gated.fault.write_text("0")
    usual, other, wrong = (Client(gated.endpoint, options) for options in (None, fast, Options(preset="nonesuch")))
    requests = [(usual, photos[0]), (other, photos[0]), (usual, photos[0][:900]), (wrong, photos[0])]
    with usual, other, wrong:
        calls, _ = together(gated, photos, [*requests, (usual, black), (usual, photos[1])])
    gated.fault.unlink()
    assert [calls[n].result() for n in (0, 1, 5)] == [pages[0], Reader(fast).read(photos[0]), pages[1]]
    assert [type(calls[n].exception()) for n in (2, 3, 4)] == [BadImageError, BadOptionError, ServerError]
    assert "restarting" not in gated.log
