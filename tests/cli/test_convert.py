import json
import resource
import tracemalloc
from pathlib import Path

import pytest

from pdf_readers import pdfium_texts
from sign_files import OTHER, SIGN, pages
from signspot import export
from signspot.cli.main import main

RECORD = SIGN.page("a.png").to_dict()


@pytest.fixture(autouse=True)
def index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("i.jsonl").write_text(json.dumps(RECORD) + "\n")


def test_the_pages_are_not_held_in_memory():
    def peak(pages):
        Path("i.jsonl").write_text("".join(json.dumps(RECORD | {"page": n + 1}) + "\n" for n in range(pages)))
        tracemalloc.start()
        try:
            assert main(["convert", "i.jsonl", "-o", f"{pages}.txt"]) == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # the imports
    assert peak(2000) < Path("i.jsonl").stat().st_size / 2


def test_results_may_come_through_a_pipe(signspot):
    done = signspot("convert", "/dev/stdin", "--format", "text", stdin=Path("i.jsonl").read_bytes())
    assert done.stdout == export(SIGN.page("a.png"), "text")


@pytest.mark.parametrize("name", ["out.xlsx", "out.DOCX", "out.jsonl.gz", "out.jpg", "out.tsv"])
def test_the_suffix_of_a_format_that_is_not_written_is_refused(name, capfd):
    assert (main(["convert", "i.jsonl", "-o", name]), Path(name).exists()) == (2, False)
    assert f"does not write {Path(name).suffix.lower()} files" in capfd.readouterr().err


@pytest.mark.parametrize(
    "flags", [["out"], ["out.ndjson"], ["out.json"], ["out.2024"], ["out.md", "--format", "jsonl"]]
)
def test_any_other_name_gets_json_lines(flags):
    assert main(["convert", "i.jsonl", "-o", *flags]) == 0
    assert json.loads(Path(flags[0]).read_bytes()) == RECORD


def test_ppocrlabels_cache_is_known_by_its_suffix():
    assert main(["convert", "i.jsonl", "-o", "photos/Cache.cach"]) == 0
    assert Path("photos/Cache.cach").read_text("utf-8").startswith("a.png\t[")


def test_a_failed_write_leaves_no_file_in_the_folder(signspot):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    done = signspot("convert", "i.jsonl", "--output-dir", "out", preexec_fn=little_room)
    assert (done.returncode, done.stderr) == (2, "signspot: out/a.png.jsonl: File too large\n")
    assert not list(Path("out").iterdir())


def changed(value, *keys):
    record = part = json.loads(json.dumps(RECORD))
    for key in keys[:-1]:
        part = part[key]
    part[keys[-1]] = value
    return json.dumps(record).encode()


@pytest.mark.parametrize(
    "line",
    [
        changed(None, "words", 0, "text"),
        changed(45, "lines", 0, "text"),
        changed(None, "source"),
        changed(None, "error"),
        changed("1", "page"),
        changed({"latitude": 106.7, "longitude": 10.8}, "location"),
        changed({"latitude": "10.8", "longitude": 106.7}, "location"),
        changed(2025, "taken"),
        changed("1", "seconds"),
        changed(0, "width"),
        changed(None, "words"),
        changed("0.9", "words", 0, "confidence"),
        changed([], "words", 0, "polygon"),
        changed([[1, float("nan")]], "lines", 0, "polygon"),
        changed([99], "lines", 0, "words"),
        changed([-1], "lines", 0, "words"),
        changed([{"polygon": [[0, 0]], "rows": [[99]]}], "blocks"),
        b"[]",
        b"7",
        '{"source": "é", "error": ""}'.encode("cp1252"),
    ],
    ids=range(20),
)
@pytest.mark.parametrize(
    "command", [["convert", "i.jsonl", "-o", "out.csv"], ["find", "absent", "i.jsonl"], ["fuse", "i.jsonl"]]
)
def test_a_line_that_is_no_result_is_named_before_anything_is_written(line, command, capfd):
    Path("i.jsonl").write_bytes(Path("i.jsonl").read_bytes() + line + b"\n")
    assert (main(command), Path("out.csv").exists()) == (2, False)
    said = capfd.readouterr().err
    assert "i.jsonl, line 2: not a result" in said or "i.jsonl is not UTF-8" in said


def test_a_pdf_is_not_written_to_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert main(["convert", "i.jsonl", "--format", "pdf"]) == 2
    assert "-o FILE.pdf" in capsys.readouterr().err


def test_read_and_convert_write_the_same_searchable_pdf(signspot, write, tmp_path):
    write("in/a.pdf", pages("PDF", SIGN.image, OTHER.image))
    photo = write("in/b.jpg", OTHER.encode("JPEG"))
    assert signspot("read", "in", "-o", "read.pdf").returncode == 0
    signspot("read", "in", "-o", "index.jsonl")
    signspot("convert", "index.jsonl", "--format", "pdf", "--output-dir", "out")
    texts = {path.name: pdfium_texts(path) for path in [tmp_path / "read.pdf", *(tmp_path / "out").iterdir()]}
    scan = ["PHỞ BÒ Open daily", "HOTEL"]
    assert texts == {"read.pdf": [*scan, "HOTEL"], "a.pdf.pdf": scan, "b.jpg.pdf": ["HOTEL"]}
    photo.unlink()
    assert "b.jpg: the picture is gone" in signspot("convert", "index.jsonl", "-o", "blank.pdf").stderr
