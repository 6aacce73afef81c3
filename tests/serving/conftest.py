import pytest

from pictures import Text, arc, line, render
from signspot.networks.weights import Weights
from signspot.serving.local import LocalServer
from signspot_client import Client
from signspot_export.weights_folder import write_weights
from signspot_training.shipped import load_model
from street import exif_of


@pytest.fixture(scope="package")
def server():
    with LocalServer("--cores", 2) as running:
        yield running


@pytest.fixture
def client(server):
    with Client(server.endpoint) as connected:
        yield connected


@pytest.fixture(scope="package")
def photos():
    """Files whose words all differ, so that an answer given to the wrong request shows."""
    return [
        render([*line("PHỞ BÒ", 320, 100), Text("Lotus", 320, 300, size=80, angle=20)]).encode("JPEG", exif=exif_of()),
        render(line("CÀ PHÊ SỮA", 250, 90), size=(500, 180)).encode(),
        render(arc("BÁNH MÌ SÀI GÒN", 300, 400, 260), size=(600, 420), background="gold").encode("WEBP"),
        render([Text("OPEN", 100, 50)], size=(200, 100)).encode(),
    ]


@pytest.fixture(scope="package")
def pages(reader, photos):
    """What the embedded reader makes of `photos`."""
    expected = [reader.read(photo) for photo in photos]
    assert all(page.words for page in expected)
    assert len({page.text for page in expected}) == len(photos)
    return expected


@pytest.fixture(scope="package")
def floats(tmp_path_factory):
    """The shipped weights as float graphs, from which engines are built."""
    base = Weights.open()
    models = {name: (load_model(base, name), config) for name, config in base.models.items()}
    return write_weights(models, base, tmp_path_factory.mktemp("floats"), [])
