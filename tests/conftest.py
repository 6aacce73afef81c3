import json
import subprocess
import sys

import pytest

from signspot import Reader

OUTSIDE = {"browser", "gdal", "poppler", "server"}  # fixtures, and marks, of the tests that start another program


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="leave out the tests that need a browser, a server or an apt package"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "gdal: runs ogrinfo")
    config.addinivalue_line("markers", "poppler: runs pdftotext")
    config.addinivalue_line("markers", "server: starts a server of its own")


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        items[:] = [item for item in items if OUTSIDE.isdisjoint({*item.fixturenames, *item.keywords})]


@pytest.fixture(scope="session")
def reader():
    return Reader()


@pytest.fixture
def signspot(tmp_path):
    """Runs the real command in the test's own folder."""

    def run(*arguments, stdin=b"", **options):
        command = [sys.executable, "-m", "signspot", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=tmp_path, timeout=300, **options)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Saves bytes, text, or anything else as JSON, in the test's own folder, and makes that the working directory."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        content = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
