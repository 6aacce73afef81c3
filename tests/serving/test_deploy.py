"""deploy/ passes the offline validators, and its proxy and start script really run."""

import argparse
import http.client
import os
import shutil
import socket
import ssl
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import requests
import trustme
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from tritonclient.grpc import InferenceServerClient
from tritonclient.utils import InferenceServerException

from chromium import shown, start_chromium
from pictures import line, render
from signspot.cli.flags import add_reading_arguments, reader_from
from signspot.serving.local import HOST, free_ports, wait_until
from signspot.web.local import LocalFront
from signspot_client import AccessError, BadOptionError, Client, Tls, UnavailableError

DEPLOY = Path(__file__).parents[2] / "deploy"
TOOLS = Path(sys.executable).parent
TOKEN = {"Authorization": f"Bearer {'s' * 64}"}


@pytest.mark.parametrize(
    "command",
    [
        ["hadolint", "Dockerfile"],
        ["check-jsonschema", "--builtin-schema", "vendor.compose-spec", "compose.yaml"],
        ["kubernetes-validate", "--strict", *sorted(DEPLOY.glob("kubernetes/*.yaml"))],
    ],
    ids=lambda command: command[0],
)
def test_validators_pass(command):
    subprocess.run([TOOLS / command[0], *command[1:]], cwd=DEPLOY, check=True)


def test_the_start_script_builds_engines_once_for_each_gpu_and_weights(tmp_path):
    for name, script in {"signspot": 'echo "$@"', "nvidia-smi": "echo $GPU"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (weights := tmp_path / "my weights").mkdir()
    given = {"PATH": f"{tmp_path}:{TOOLS}:{os.defpath}", "MODELS": str(tmp_path), "TRT_VERSION": "11"}

    def start(gpu, graph, *flags):
        (weights / "trunk.onnx").write_text(graph)
        return subprocess.check_output([DEPLOY / "start.sh", *flags], env=given | {"GPU": gpu}, text=True).splitlines()

    for flags in (["--weights", weights], [f"--weights={weights}"]):
        first, again, *others = (start(gpu, graph, *flags) for gpu, graph in ("A1", "A1", "B1", "A2"))
        assert again == first[1:]
        assert Path(again[0].split()[-1]).is_dir()
        for calls in (first, *others):
            assert [call.split()[0] for call in calls] == ["export", "serve"]


@pytest.fixture(scope="module")
def front(server):
    with LocalFront("--server", server.endpoint, "--allow-origin", "https://shop.example") as running:
        yield running


@pytest.fixture(scope="module")
def proxy(server, front, tmp_path_factory):
    """deploy/nginx.conf before the real server and its front. Gives its endpoint and its authority."""
    folder, authority, (port,) = tmp_path_factory.mktemp("proxy"), trustme.CA(), free_ports(1)
    identity = authority.issue_cert(HOST)
    authority.cert_pem.write_to_path(folder / "root.pem")
    identity.cert_chain_pems[0].write_to_path(folder / "server.pem")
    identity.private_key_pem.write_to_path(folder / "server.key")
    (folder / "tokens.map").write_text(f'"{TOKEN["Authorization"]}" 1;')
    site = (DEPLOY / "nginx.conf").read_text().replace("/etc/signspot", str(folder))
    places = {"listen 8443": f"listen {HOST}:{port}", ":8001 ": f":{server.grpc_port} ", ":8080 ": f":{front.port} "}
    for stated, used in places.items():
        assert site.count(stated) == 1
        site = site.replace(stated, used)
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch}\n{site}}}"
    (folder / "nginx.conf").write_text(main)
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([nginx, "-p", folder, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:

        def listening():
            assert process.poll() is None
            with closing(socket.socket()) as probe:
                return probe.connect_ex((HOST, port)) == 0

        try:
            wait_until(listening)
            yield f"{HOST}:{port}", folder / "root.pem"
        finally:
            process.terminate()


def test_tls_and_a_token_get_through_the_proxy(proxy, photos, pages):
    endpoint, root = proxy
    large = render(line("OPEN", 800, 500, size=160), size=(1600, 1000)).encode("BMP")
    with Client(endpoint, tls=Tls(root), headers=TOKEN) as client:
        assert client.read(photos[3]) == pages[3]
        assert client.read(large).text == "OPEN"


def test_the_command_takes_tls_a_token_and_a_timeout(proxy, photos, signspot):
    endpoint, root = proxy
    read = ["read", "-", "--format", "text", "--server", endpoint, "--tls-root", root]
    assert signspot(*read, "--token", "s" * 64, stdin=photos[3]).stdout == "OPEN\n"
    assert signspot(*read, stdin=photos[3], env=os.environ | {"SIGNSPOT_TOKEN": "s" * 64}).stdout == "OPEN\n"
    assert "refused access" in signspot(*read, stdin=photos[3]).stderr
    assert "within 1e-05 s" in signspot(*read, "--token", "s" * 64, "--timeout", "0.00001", stdin=photos[3]).stderr


def test_the_command_sends_no_token_in_the_clear(monkeypatch):
    monkeypatch.setattr("signspot_client.Client", None)
    add_reading_arguments(parser := argparse.ArgumentParser())
    with pytest.raises(BadOptionError, match="add --tls"):
        reader_from(parser.parse_args(["--server", "signspot.invalid:8001", "--token", "secret"]))


@pytest.mark.parametrize("headers", [{}, {"authorization": "Bearer wrong"}])
def test_a_missing_or_wrong_token_is_an_access_error(proxy, photos, headers):
    endpoint, root = proxy
    with Client(endpoint, tls=Tls(root), headers=headers) as client, pytest.raises(AccessError):
        client.read(photos[3])


def test_an_untrusted_certificate_gets_no_image(proxy, photos):
    with Client(proxy[0], tls=Tls(), headers=TOKEN, retry_for=0) as client, pytest.raises(UnavailableError):
        client.read(photos[3])


def test_the_proxy_passes_only_inference(proxy):
    endpoint, root = proxy
    plain = InferenceServerClient(endpoint, ssl=True, root_certificates=str(root))
    with plain, pytest.raises(InferenceServerException, match="PERMISSION_DENIED"):
        plain.get_model_config("spotter", headers={"authorization": TOKEN["Authorization"]})


def test_the_web_api_is_behind_the_same_token(proxy, photos):
    url, root = f"https://{proxy[0]}", str(proxy[1])
    for route in ("read", "convert", "preview", "health", "static/../read", "%72ead"):
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            answer = requests.post(f"{url}/{route}", photos[3], headers=headers, verify=root)
            assert (answer.status_code, list(answer.json())) == (401, ["error"])
    assert requests.post(f"{url}/read?format=text", photos[3], headers=TOKEN, verify=root).text == "OPEN\n"
    asking = {"Origin": "https://shop.example", "Access-Control-Request-Method": "POST"}
    assert requests.options(f"{url}/read", headers=asking, verify=root).status_code == 200
    assert requests.options(f"{url}/read", data=photos[3], verify=root).status_code == 405


def test_the_proxy_lets_an_upload_be_refused_before_its_end(proxy):
    connection = http.client.HTTPSConnection(proxy[0], context=ssl.create_default_context(cafile=proxy[1]), timeout=20)
    connection.request("POST", "/read", b"text" * 2**15, TOKEN | {"Content-Length": str(10**8)})
    assert connection.getresponse().status == 415


def test_the_page_asks_for_the_token_and_goes_on(proxy, photos, write):
    with start_chromium() as browser:
        browser.get(f"https://{proxy[0]}/")
        browser.find_element(By.ID, "file").send_keys(str(write("a.png", photos[3])))
        wait_until(lambda: shown(browser, "#problem") == ["a valid token is needed"])
        browser.switch_to.active_element.send_keys("s" * 64, Keys.ENTER)
        wait_until(lambda: shown(browser, "span[data-word]") == ["OPEN"])
        assert not shown(browser, "#access")
