import pytest

from signspot.serving.local import LocalServer
from signspot.web.local import LocalFront


@pytest.fixture(scope="package")
def server():
    with LocalServer("--cores", 1) as running:
        yield running


@pytest.fixture(scope="package")
def embedded():
    with LocalFront("--allow-origin", "https://shop.example/") as front:
        yield front
        assert "Traceback" not in front.log


@pytest.fixture(scope="package")
def served(server):
    with LocalFront("--server", server.endpoint) as front:
        yield front
        assert "Traceback" not in front.log


@pytest.fixture(params=["embedded", pytest.param("served", marks=pytest.mark.server)])
def front(request):
    return request.getfixturevalue(request.param)
