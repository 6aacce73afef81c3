"""What only an index in SQLite has to get right. test_resuming.py and test_search.py run on it too."""

import json
import shutil
import sqlite3
import subprocess
import sys
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest

from signspot import Failure, export
from signspot.cli.main import main
from signspot.index.database import snapshot
from signspot.index.database_index import DatabaseIndex
from signspot.index.stored import read_records
from street import MARKET, TAKEN, photo

RESULTS = [
    photo("a\udcff.jpg", "PHỞ BÒ / Open daily", location=MARKET, taken=TAKEN),
    Failure("b.jpg", "not an image"),
    photo("c.mp4", "HOTEL", seconds=0.0),
    photo("blank.jpg"),
]
ODD_NAME = "đ #?%.db"


@pytest.fixture(autouse=True)
def indexes(write):
    write("i.jsonl", export(RESULTS, "jsonl"))
    main(["convert", "i.jsonl", "-o", "i.db"])


def execute(script):
    with closing(sqlite3.connect("i.db")) as database:
        database.executescript(script)


@pytest.mark.parametrize("command", [["convert"], ["fuse"], ["convert", "--format", "geojson"]], ids=" ".join)
def test_it_reads_as_its_json_lines_do(command, capfdbinary):
    Path("i.db").rename(ODD_NAME)
    plain, stored = ((main([*command, index]), capfdbinary.readouterr().out) for index in ("i.jsonl", ODD_NAME))
    assert plain == stored
    assert b"HOTEL" in plain[1]
    assert b"10.7725" in plain[1]


def test_converting_there_and_back_changes_nothing():
    main(["convert", "i.db", "-o", "back.jsonl"])
    assert Path("back.jsonl").read_bytes() == Path("i.jsonl").read_bytes()


def test_fuse_writes_one():
    assert main(["fuse", "i.jsonl", "i.db", "-o", "fused.sqlite"]) == main(["find", "hotel", "fused.sqlite"]) == 0


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda: execute("PRAGMA user_version = 2"), "an index of format 2, and this signspot knows 1"),
        (lambda: execute("PRAGMA application_id = 0"), "another program's database"),
        (lambda: execute("UPDATE results SET head = '{}'"), "i.db, result 1: the key"),
        (lambda: Path("i.db").write_bytes(Path("i.db").read_bytes()[:5000]), "malformed"),
    ],
    ids=range(4),
)
@pytest.mark.parametrize("command", ["find pho i.db", "convert i.db", "read x.jpg -o i.db --resume"])
def test_one_that_is_not_understood_is_named_and_left_alone(damage, said, command, capfd, monkeypatch):
    monkeypatch.setattr("signspot.cli.read.reader_from", lambda _: None)
    damage()
    before = Path("i.db").read_bytes()
    assert (main(command.split()), Path("i.db").read_bytes()) == (2, before)
    assert said in capfd.readouterr().err


@pytest.mark.parametrize("flags", [[], ["--output-dir", "out"], ["-o", "/dev/null"], ["-o", "i.db"]])
def test_it_needs_a_new_file(flags):
    before = Path("i.db").read_bytes()
    assert (main(["convert", "i.jsonl", "--format", "sqlite", *flags]), Path("i.db").read_bytes()) == (2, before)


def test_a_reader_neither_waits_for_a_run_nor_holds_it_up():
    with closing(DatabaseIndex(Path("i.db"))) as index:
        index.add(photo("1.jpg", "MỘT"))
        assert main(["find", "mot", "i.db"]) == 0
        records = read_records(Path("i.db"))
        next(records)
        index.add(photo("2.jpg", "HAI"))
    assert [saved.result.source for saved in records][-1] == "1.jpg"
    assert main(["find", "hai", "i.db"]) == 0
    assert sorted(path.name for path in Path().iterdir()) == ["i.db", "i.jsonl"]


def test_a_run_that_cannot_begin_for_a_reader_says_so(monkeypatch):
    monkeypatch.setattr("signspot.index.database.PATIENCE", 0)
    with snapshot(Path("i.db")), closing(DatabaseIndex(Path("i.db"))) as index:  # noqa: SIM117
        with pytest.raises(ValueError, match="another program is using it"):
            index.add(photo("1.jpg", "MỘT"))


def test_a_killed_process_keeps_what_it_added_and_at_rest_it_is_one_file():
    script = f"""if True:
        import os, pathlib
        from signspot import Page
        from signspot.index.database_index import DatabaseIndex
        index = DatabaseIndex(pathlib.Path("i.db"))
        index.add(Page.from_dict({photo("1.jpg", "MỘT").to_dict()}))
        os.kill(os.getpid(), 9)
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert Path("i.db-wal").exists()
    assert main(["find", "mot", "i.db"]) == 0
    DatabaseIndex(Path("i.db")).close()
    shutil.copy("i.db", "copy.db")
    with closing(sqlite3.connect("copy.db")) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)
        heads = [json.loads(head) for (head,) in database.execute("SELECT head FROM results")]
    assert heads[-1]["source"] == "1.jpg"


def test_building_one_holds_neither_the_pages_nor_their_names(write, monkeypatch):
    monkeypatch.setattr("signspot.index.database_index.BATCH_BYTES", 10_000)

    def peak(pages):
        write("many.jsonl", export([photo(f"{n:01000}.jpg", "PHỞ") for n in range(pages)], "jsonl"))
        tracemalloc.start()
        try:
            assert main(["convert", "many.jsonl", "-o", f"{pages}.db"]) == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(1100) - peak(100) < 1000 * 500
