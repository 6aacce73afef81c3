#!/usr/bin/env bash
# Installs the project as users do, in fresh environments outside the checkout, and reads the sample with it.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
python=$(realpath --no-symlinks "$(command -v "${PYTHON:-python3}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH # or the checkout would stand in for what is installed
export no_proxy=127.0.0.1${no_proxy:+,$no_proxy}

reads_the_sample() {
    "$1/bin/signspot" read "$checkout/docs/sample.jpg" --format text "${@:2}" | grep --fixed-strings "PHỞ BÒ HÀ NỘI"
    "$1/bin/python" -c 'import importlib.util, sys; sys.exit(importlib.util.find_spec("torch") is not None)'
}

# The bare install takes the newest numpy and OpenCV, which [serve] holds back, so the pipeline's tests run here too.
"$python" -m venv bare
bare/bin/pip install --quiet "git+file://$checkout" pytest hypothesis
reads_the_sample bare
bare/bin/pytest --quiet -p no:cacheprovider "$checkout"/tests/{geometry,detection,spotting/test_scenes.py}

"$python" -m build --wheel --outdir . "$checkout" >/dev/null
"$python" -m venv served
served/bin/pip install --quiet "$(echo signspot-*.whl)[serve,web]"
reads_the_sample served
served/bin/python - "$checkout/docs/sample.jpg" <<'PYTHON'
import sys
from pathlib import Path
from urllib.request import urlopen

from signspot import Reader
from signspot.serving.local import LocalServer
from signspot.web.local import LocalFront
from signspot_client import Client

with LocalServer() as server, Client(server.endpoint) as client:
    assert client.read(sys.argv[1]).text == Reader().read(sys.argv[1]).text

with LocalFront() as front:
    assert urlopen(f"{front.url}/static/page.js").read()
    assert urlopen(f"{front.url}/read?format=pdf", Path(sys.argv[1]).read_bytes()).read().startswith(b"%PDF")
PYTHON
