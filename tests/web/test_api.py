"""The real command, reading embedded and through a real server."""

import http.client
import io
import json
import struct
import subprocess
import sys
import time
import zlib
from dataclasses import fields, replace
from pathlib import Path

import pikepdf
import psutil
import pytest
import requests

from pdf_readers import drawn, pdfium_texts
from sign_files import OTHER, SIGN, SIGN_TEXT, pages
from signspot import Options, Page, export
from signspot.outputs import FORMATS
from signspot.serving.local import HOST, free_ports, wait_until
from signspot.serving.triton import http_request
from signspot.web.local import LocalFront
from signspot_client.sources import MAX_BYTES
from street import MARKET, TAKEN, exif_of

PHOTO, SCAN = SIGN.encode("JPEG"), pages("PDF", SIGN.image, OTHER.image)


def texts(answer):
    return [Page.from_dict(page).text for page in answer["pages"]]


def repeated(count, **saving):
    """A PDF of so many pages, which share one picture."""
    with pikepdf.open(io.BytesIO(SIGN.encode("PDF"))) as pdf:
        pdf.pages.extend([pdf.pages[0]] * (count - 1))
        pdf.save(file := io.BytesIO(), **saving)
    return file.getvalue()


def png_header(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\x10\0\0IDAT"


def begun(front, length, start=b"", path="/read", **headers):
    """A request of which only `start` has been sent."""
    connection = http.client.HTTPConnection(HOST, front.port, timeout=20)
    connection.request("POST", path, start, {"Content-Length": str(length), **headers})
    return connection


@pytest.mark.parametrize("flags", [["--data-binary", "@file"], ["--form", "file=@file"]], ids=["raw", "form"])
@pytest.mark.parametrize(("data", "read"), [(PHOTO, [SIGN_TEXT]), (SCAN, [SIGN_TEXT, "HOTEL"])], ids=["photo", "pdf"])
def test_curl_reads(front, write, flags, data, read):
    write("file", data)
    answer = json.loads(subprocess.check_output(["curl", "-sf", "--noproxy", "*", *flags, f"{front.url}/read"]))
    assert (list(answer), texts(answer)) == (["pages"], read)


def test_a_photos_position_comes_back_and_makes_a_map(front):
    photo = SIGN.encode("JPEG", exif=exif_of())
    (page,) = requests.post(f"{front.url}/read", photo).json()["pages"]
    assert (page["location"], page["taken"]) == (MARKET.to_dict(), TAKEN)
    answer = requests.post(f"{front.url}/read?format=geojson", photo)
    assert answer.json()["features"][0]["geometry"]["coordinates"] == [MARKET.longitude, MARKET.latitude]


def test_options_are_the_readers(front, reader):
    query = "preset=fast&detectors=db&region=0,0,480,160&early_stop=false&vocabulary=Phở,45,000đ&vocabulary=bò"
    answer = requests.post(f"{front.url}/read?{query}", files={"file": ("phở.jpg", PHOTO)}).json()
    own = ("Phở", "45,000đ", "bò")
    options = Options(preset="fast", detectors=("db",), region=(0, 0, 480, 160), early_stop=False, vocabulary=own)
    assert answer["pages"] == [replace(reader.with_options(options).read(PHOTO), source="phở.jpg").to_dict()]
    assert texts(answer) == ["PHỞ BÒ"]


def test_every_format_is_what_the_library_writes_whether_read_or_converted(embedded, reader):
    results = list(reader.read_all(SCAN))
    form = {"file": ("", SCAN), "results": export(results, "jsonl")}
    for name in FORMATS:
        answers = [requests.post(f"{embedded.url}/convert?format={name}", files=form)]
        if name in ("pdf", "html", "jsonl"):
            answers.append(requests.post(f"{embedded.url}/read?format={name}", SCAN))
        for answer in answers:
            if name == "pdf":
                assert answer.headers["content-type"] == "application/pdf"
                assert pdfium_texts(answer.content) == ["PHỞ BÒ Open daily", "HOTEL"]
            else:
                assert answer.content.decode() == export(results, name, SCAN)


BAD = {
    "empty": ("", {"data": b""}, 400),
    "no field": ("", {"files": {"image": PHOTO}}, 400),
    "two files": ("", {"files": [("file", PHOTO), ("file", PHOTO)]}, 400),
    "an option in the form": ("", {"files": {"file": PHOTO}, "data": {"preset": "fast"}}, 400),
    "no boundary": ("", {"data": PHOTO, "headers": {"Content-Type": "multipart/form-data"}}, 400),
    "cut form": ("", {"data": b"--a\r\n", "headers": {"Content-Type": "multipart/form-data; boundary=a"}}, 400),
    "unknown option": ("presett=fast", {"data": PHOTO}, 400),
    "unknown format": ("format=docx", {"data": PHOTO}, 400),
    "unknown member": ("detectors=east", {"data": PHOTO}, 400),
    "bad region": ("region=9,9,1,1", {"data": PHOTO}, 400),
    "another site": ("", {"data": PHOTO, "headers": {"Sec-Fetch-Site": "cross-site", "Origin": "https://a.test"}}, 403),
    "pixels": ("", {"data": png_header(20_000, 20_000)}, 413),
    "pages": ("", {"data": repeated(2001)}, 413),
    "text": ("", {"json": {"url": "a.jpg"}}, 415),
    "video": ("", {"data": b"\0\0\0\x18ftypisom\0\0\2\0isomiso2" + bytes(99)}, 415),
    "cut photo": ("", {"data": PHOTO[:2000]}, 422),
    "cut photo, live": ("format=jsonl", {"data": PHOTO[:2000]}, 422),
    "cut pdf": ("format=pdf", {"data": SCAN[:200]}, 422),
    "password": ("", {"data": repeated(1, encryption=pikepdf.Encryption(user="a", owner="a"))}, 422),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_request_gets_its_status_and_a_message(front, case):
    query, request, status = BAD[case]
    answer = requests.post(f"{front.url}/read?{query}", **request)
    assert (answer.status_code, list(answer.json())) == (status, ["error"])


def test_a_bad_page_loses_no_other(front):
    with pikepdf.open(io.BytesIO(SCAN)) as pdf:
        pdf.pages[0].Resources.XObject.image.Width = pdf.pages[0].Resources.XObject.image.Height = 20_000
        pdf.save(file := io.BytesIO())
    answer = requests.post(f"{front.url}/read", file.getvalue())
    assert (texts(answer.json()), answer.headers["Signspot-Failed-Pages"]) == (["HOTEL"], "1")
    assert answer.json()["errors"][0].startswith("page 1: 20000x20000 pixels")


FORM_START = b'--a\r\nContent-Disposition: form-data; name="file"\r\n\r\n'


@pytest.mark.parametrize(("start", "kind"), [(b"", "image/png"), (FORM_START, "multipart/form-data; boundary=a")])
@pytest.mark.parametrize(
    ("length", "head", "status"),
    [(2 * MAX_BYTES, b"", 413), (10**8, b"text", 415), (10**8, png_header(10**5, 10**5), 413)],
)
def test_a_refusal_does_not_wait_for_the_upload(embedded, start, kind, length, head, status):
    connection = begun(embedded, length, start + head + bytes(2**17), **{"Content-Type": kind})
    assert connection.getresponse().status == status


def test_an_upload_of_unstated_length_is_counted(embedded):
    chunks = (PHOTO if n == 0 else bytes(2**20) for n in range(MAX_BYTES // 2**20 + 1))
    assert requests.post(f"{embedded.url}/read", chunks).status_code == 413


def test_a_caller_who_leaves_stops_the_work(front, request):
    processes = [psutil.Process(front.process.pid)]
    if "served" in request.node.name:
        processes += request.getfixturevalue("server").processes()

    def busy():
        before = sum(process.cpu_times().user for process in processes)
        time.sleep(0.5)
        return sum(process.cpu_times().user for process in processes) - before > 0.04

    book = repeated(2000)
    whole, live = (begun(front, len(book), book, f"/read?format={name}") for name in ("pdf", "jsonl"))
    with live.getresponse() as lines:
        assert Page.from_dict(json.loads(lines.readline())).text == SIGN_TEXT
        assert texts(requests.post(f"{front.url}/read", PHOTO).json()) == [SIGN_TEXT]  # passes both
        wait_until(busy, 20)
    whole.close()
    live.close()
    wait_until(lambda: not busy(), 20)
    assert not [file for file in processes[0].open_files() if "signspot-" in file.path or "deleted" in file.path]


@pytest.mark.parametrize(
    "change",
    [
        {"page": 2},
        {"width": 10**9},
        {"lines": [{"text": "", "polygon": [[0, 0], [1, 0], [1, 1]], "words": [0, 0]}]},
        {"words": [{"text": "a", "confidence": 1, "polygon": [[0, 0], [1e300, 0], [1, 1]]}], "lines": []},
        {"words": None},
    ],
)
def test_results_that_no_reading_gives_are_not_converted(embedded, change):
    form = {"file": PHOTO, "results": json.dumps(SIGN.page().to_dict() | change)}
    assert requests.post(f"{embedded.url}/convert?format=pdf", files=form).status_code == 400


def test_no_name_is_opened_as_a_path(embedded, write):
    path = str(write("own.png", SIGN.encode()))
    form = {"file": (path, OTHER.encode()), "results": export(SIGN.page(path), "jsonl")}
    answer = requests.post(f"{embedded.url}/convert?format=pdf", files=form)
    assert drawn(answer.content, 480).min() == 255


def test_a_named_site_may_call_from_its_pages(embedded):
    headers = {"Origin": "https://shop.example", "Sec-Fetch-Site": "cross-site"}
    answer = requests.post(f"{embedded.url}/read", PHOTO, headers=headers)
    assert (answer.status_code, answer.headers["Access-Control-Allow-Origin"]) == (200, "https://shop.example")


def test_it_is_healthy_and_listens_only_on_loopback(front):
    assert requests.get(f"{front.url}/health").json() == {"status": "ready"}
    sockets = psutil.Process(front.process.pid).net_connections()
    assert [each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN] == [HOST]


def test_flags_are_the_defaults_and_a_stop_lets_requests_finish():
    with LocalFront("--region", "0,0,480,160") as front:
        connection = begun(front, len(PHOTO), PHOTO[:100])
        assert texts(requests.post(f"{front.url}/read?region=", PHOTO).json()) == [SIGN_TEXT]
        front.process.terminate()
        wait_until(lambda: not http_request(HOST, front.port, "GET", "/health"))
        connection.send(PHOTO[100:])
        assert texts(json.load(connection.getresponse())) == ["PHỞ BÒ"]


def test_a_port_in_use_gets_one_line(embedded, signspot):
    done = signspot("web", "--port", embedded.port)
    assert (done.returncode, done.stderr.count("\n"), "already in use" in done.stderr) == (2, 1, True)


def test_without_its_server_it_asks_for_another_try():
    with LocalFront("--server", f"{HOST}:{free_ports(1)[0]}") as front:
        for answer in (requests.get(f"{front.url}/health"), requests.post(f"{front.url}/read", PHOTO)):
            assert (answer.status_code, answer.headers["Retry-After"]) == (503, "2")


def test_the_description_has_every_option_and_schemathesis_finds_no_fault(embedded, tmp_path):
    described = requests.get(f"{embedded.url}/openapi.json").json()["paths"]["/read"]["post"]["parameters"]
    assert {each["name"] for each in described} == {"format", *(field.name for field in fields(Options))}
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = ["run", f"{embedded.url}/openapi.json", "--checks", checks, "--seed=1", "--max-examples=25"]
    subprocess.run([Path(sys.executable).with_name("schemathesis"), *command], cwd=tmp_path, check=True)


def test_reading_loads_none_of_this(write):
    script = "import sys; from signspot.cli.main import main; main(['read', 'a.jpg']); print(*sys.modules)"
    write("a.jpg", PHOTO)
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"pikepdf", "fastapi", "uvicorn", "anyio", "pydantic"}.isdisjoint(loaded)
