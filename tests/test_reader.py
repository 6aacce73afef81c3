import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
from PIL import Image

from pictures import encode, line, render
from sign_files import OTHER, SIGN, SIGN_TEXT, VARIANTS, on_transparency, oriented, pages, variant
from signspot import BadImageError, BadOptionError, Failure, Options, Reader
from signspot.cores import usable_cores
from signspot.serving.local import LocalServer
from signspot_client import Client


@pytest.fixture(scope="module")
def server():
    with LocalServer() as server:
        yield server


@pytest.fixture(scope="module", params=["embedded", "served"])
def either(request, reader):
    if request.param == "embedded":
        yield reader
    else:
        with Client(request.getfixturevalue("server").endpoint) as client:
            yield client


def test_each_kind_of_file_reads_like_the_clean_one(either):
    files = {name: variant(name) for name in VARIANTS} | {"white on transparency": encode(on_transparency("white"))}
    results = dict(zip(files, either.read_all(files.values()), strict=True))
    assert {name: page.text for name, page in results.items()} == dict.fromkeys(files, SIGN_TEXT)
    for name, page in results.items():
        for found, true in zip(page.words, SIGN.words, strict=True):
            assert shapely.Polygon(true.polygon).contains(shapely.Polygon(found.polygon).centroid), name


def test_pages_and_failures_come_in_order(either, tmp_path):
    (tmp_path / "a.pdf").write_bytes(pages("PDF", SIGN.image, OTHER.image, SIGN.image))
    (tmp_path / "b.tif").write_bytes(pages("TIFF", OTHER.image, SIGN.image))
    (tmp_path / "cut.jpg").write_bytes(variant("JPEG")[:2000])
    names = [str(tmp_path / name) for name in ("a.pdf", "missing.jpg", "cut.jpg", "b.tif")]
    results = list(either.read_all(names))
    assert [
        (r.source, r.error.split(":")[0]) if isinstance(r, Failure) else (r.source, r.page, r.text) for r in results
    ] == [
        (names[0], 1, SIGN_TEXT),
        (names[0], 2, "HOTEL"),
        (names[0], 3, SIGN_TEXT),
        (names[1], "no such file or directory"),
        (names[2], "damaged image"),
        (names[3], 1, "HOTEL"),
        (names[3], 2, SIGN_TEXT),
    ]


def test_the_command_gives_the_same_through_a_server(server, signspot, tmp_path):
    (tmp_path / "phở bò.pdf").write_bytes(pages("PDF", SIGN.image, OTHER.image))
    arguments = ["read", "phở bò.pdf", "-", "missing.png", "--format", "text"]
    embedded = signspot(*arguments, stdin=variant("HEIC"))
    served = signspot(*arguments, "--server", server.endpoint, "--draw", "drawn", stdin=variant("HEIC"))
    assert (served.returncode, served.stdout, served.stderr) == (1, embedded.stdout, embedded.stderr)
    assert served.stdout.count(SIGN_TEXT) == 2
    assert len(list((tmp_path / "drawn").iterdir())) == 3


def test_every_kind_of_source_gives_the_same_words(reader, tmp_path):
    path, data = SIGN.save(tmp_path / "sign.png"), SIGN.encode()
    turned = Image.open(io.BytesIO(oriented("PNG", 6)))
    expected = reader.read(data)
    assert (expected.source, expected.text) == ("", SIGN_TEXT)
    assert reader.read(path).source == str(path)
    for source in (str(path), bytearray(data), SIGN.image, turned, SIGN.array):
        assert reader.read(source).words == expected.words
    assert turned.size == (320, 480)


def test_a_frame_buffer_may_be_reused(reader):
    def frames():
        buffer = np.empty((240, 400, 3), np.uint8)
        for text in ["HOTEL", "BANK", "COFFEE"] * 2:
            buffer[:] = render(line(text, 200, 120, 64), (400, 240)).array
            yield buffer

    assert [page.text for page in reader.read_all(frames())] == ["HOTEL", "BANK", "COFFEE"] * 2


def test_read_raises_and_sends_documents_to_read_all(reader):
    with pytest.raises(BadImageError, match="not an image"):
        reader.read(b"hello")
    with pytest.raises(BadImageError, match="2 pages: use read_all"):
        reader.read(pages("TIFF", SIGN.image, OTHER.image))


def test_read_all_takes_one_source_too(reader):
    assert [page.text for page in reader.read_all(pages("PDF", SIGN.image, OTHER.image))] == [SIGN_TEXT, "HOTEL"]
    assert [page.text for page in reader.read_all(SIGN.array)] == [SIGN_TEXT]
    assert list(reader.read_all([])) == []


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (640, 480)])
def test_a_blank_picture_has_no_words(reader, size):
    page = reader.read(Image.new("RGB", size, "white"))
    assert (page.width, page.height, page.words, page.lines) == (*size, (), ())


def test_inputs_are_taken_only_a_little_ahead():
    taken = []
    sources = (taken.append(n) or OTHER.array for n in range(1000))
    results = Reader(threads=2).read_all(sources)
    assert next(results).text == "HOTEL"
    results.close()
    assert len(taken) <= 2 * 32


def test_counts_add_up_across_threads():
    reader = Reader(Options(crops=True))
    word = render(line("HOTEL", 110, 35, 56), (220, 70)).array
    reader.read(word)
    once = reader.counts["crops"]
    with ThreadPoolExecutor(3) as pool:
        assert {page.text for page in [*pool.map(reader.read, [word] * 6), *reader.read_all([word] * 3)]} == {"HOTEL"}
    assert reader.counts["crops"] == 10 * once > 0


def test_no_threads_is_refused():
    with pytest.raises(BadOptionError, match="threads"):
        Reader(threads=0)


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 64),
        ({"proc/self/cgroup": "0::/", "sys/fs/cgroup/cpu.max": "max 100000"}, 64),
        ({"proc/self/cgroup": "0::/", "sys/fs/cgroup/cpu.max": "250000 100000"}, 3),
        ({"proc/self/cgroup": "0::/pod/job", "sys/fs/cgroup/pod/cpu.max": "50000 100000"}, 1),
        *(
            (
                {
                    "proc/self/cgroup": "3:cpuset:/\n2:cpu,cpuacct:/docker/1f",
                    "sys/fs/cgroup/cpu/cpu.cfs_quota_us": quota,
                    "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000",
                },
                cores,
            )
            for quota, cores in [("400000", 4), ("-1", 64)]
        ),
    ],
)
def test_cores_follow_the_containers_quota(files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    assert usable_cores(tmp_path) == cores


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("signspot.geometry.contours", {"onnxruntime", "shapely", "grpc", "PIL"}),
        ("signspot.cli.read", {"numpy", "onnxruntime", "grpc", "PIL"}),
        ("signspot.reader", {"grpc", "torch", "pypdfium2", "pillow_heif"}),
    ],
)
def test_imports_stay_light(module, heavy):
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True)
    assert not heavy & set(loaded.split())
