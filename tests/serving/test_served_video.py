"""A video's frames are decoded by the caller."""

import json

from clips import STREET, film, lines_of, street
from signspot import VideoClient


def test_a_served_video_equals_an_embedded_one(server, reader, photos, signspot, write):
    sources = [photos[3], write("clip.mkv", film(street(), "matroska")), photos[3]]
    expected = list(reader.read_all(sources))
    assert lines_of(expected) == ["OPEN", *STREET, "OPEN"]
    with VideoClient(server.endpoint) as client:
        assert list(client.read_all(sources)) == expected
    done = signspot("read", "-", "--server", server.endpoint, stdin=sources[1].read_bytes())
    assert list(map(json.loads, done.stdout.splitlines())) == [
        page.to_dict() | {"source": "-"} for page in expected[1:4]
    ]


def test_the_server_itself_names_a_video_as_the_cause(client):
    (failure,) = client.read_all(film(street()))
    assert failure.error.startswith("a video")
