"""`signspot read -o INDEX --resume`, with a stand-in for the networks: a page's text is its width."""

import json
import os
import random
import shutil
from itertools import count
from pathlib import Path

import pytest
from PIL import Image

from sign_files import pages
from signspot import BadImageError, Failure, Line, Page, Word
from signspot.cli.main import main
from signspot.images.sources import open_source
from signspot.index import identity
from signspot.index.database_index import DatabaseIndex
from signspot.index.stored import read_records
from signspot_client.sources import load_bytes

MP4 = b"\0\0\0\x18ftypmp42"
BOX = ((0, 0), (1, 0), (1, 1), (0, 1))


def page_of(source, number, width):
    text = f"Số {width}"
    return Page(source, number, width, 1, (Word(text, 1.0, BOX),), (Line(text, BOX, (0,)),))


class Killed(BaseException):
    pass


class Shop:
    """Photos on disk, an index, and a reader that can be killed or can fail on a page."""

    def __init__(self, index, monkeypatch):
        self.root, self.index, self._monkeypatch = index.parent, index, monkeypatch
        self._clock, self.before_each = count(10**9), lambda: None
        monkeypatch.setattr("signspot.cli.read.reader_from", lambda _: self)

    def put(self, name, *widths, video=False):
        """A video here only starts like one, which is all that the index looks at."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        tiff = pages("TIFF", *[Image.new("L", (width, 1)) for width in widths]).ljust(1000 * len(widths), b"\0")
        path.write_bytes(MP4 + tiff if video else tiff)
        os.utime(path, (next(self._clock),) * 2)  # the tests write faster than the file system's clock ticks
        return path

    def read_all(self, sources):
        for source in sources:
            self.read.append(source)
            try:
                decoders = open_source(load_bytes(source).removeprefix(MP4))
            except BadImageError as error:
                yield Failure(source, str(error))
                continue
            for number, decoder in enumerate(decoders, start=1):
                self.before_each()
                if (position := next(self._position)) == self._kill_at:
                    raise Killed
                yield (
                    Failure(source, "timed out")
                    if position == self._fail_at
                    else page_of(source, number, decoder.pixels)
                )

    def run(self, *paths, cwd=".", kill_at=None, fail_at=None):
        self.read, self._position, self._kill_at, self._fail_at = [], count(), kill_at, fail_at
        self._monkeypatch.chdir(self.root / cwd)
        try:
            return main(["read", *map(str, paths), "-o", os.path.relpath(self.index), "--resume"])
        except Killed:
            return None

    def records(self):
        return [saved.fields for saved in read_records(self.index)]

    def held(self):
        return sorted((r["file"]["path"], r.get("page", 0), r.get("width", 0)) for r in self.records())


@pytest.fixture(params=["i.jsonl", "i.db"])
def shop(request, tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    return Shop(tmp_path / "shop" / request.param, monkeypatch)


json_lines_only = pytest.mark.parametrize("shop", ["i.jsonl"], indirect=True)


def test_a_file_cut_short_is_finished_even_after_other_runs(shop):
    shop.put("a/scan.tif", *range(1, 61))
    shop.put("b/1.tif", 99)
    shop.run("a", kill_at=5)
    shop.run("b")
    assert shop.run("a") == 0
    assert shop.held() == [*[("a/scan.tif", n, n) for n in range(1, 61)], ("b/1.tif", 1, 99)]


def test_the_same_path_from_two_folders_is_two_files(shop, capfd, monkeypatch):
    shop.put("jan/DCIM/1.tif", 11)
    shop.put("feb/DCIM/1.tif", 22)
    shop.run("DCIM", cwd="jan")
    shop.run("DCIM", cwd="feb")
    assert shop.held() == [("feb/DCIM/1.tif", 1, 22), ("jan/DCIM/1.tif", 1, 11)]
    assert [record["source"] for record in shop.records()] == ["DCIM/1.tif"] * 2
    main(["find", "so", f"../{shop.index.name}"])
    assert capfd.readouterr().out == "../jan/DCIM/1.tif\tSố 11\nDCIM/1.tif\tSố 22\n"


def test_one_file_by_many_paths_is_one_file(shop):
    photo = shop.put("jan/DCIM/1.tif", 11)
    (shop.root / "link").symlink_to("jan/DCIM")
    shop.run("jan", "./jan/DCIM", photo)
    for path, cwd in [("DCIM", "jan"), (".", "jan/DCIM"), (photo, "."), ("link", "."), ("link/../DCIM", ".")]:
        shop.run(path, cwd=cwd)
        assert (shop.read, shop.held()) == ([], [("jan/DCIM/1.tif", 1, 11)])


def test_a_replaced_photo_is_read_again_even_at_the_same_size(shop):
    shop.put("1.tif", 11, 12)
    shop.run(".")
    shop.put("1.tif", 21, 22)
    shop.run(".")
    assert shop.held() == [("1.tif", 1, 21), ("1.tif", 2, 22)]


def test_results_follow_moved_and_swapped_files_and_a_copy_gets_its_own(shop):
    one, two, three = shop.put("1.tif", 11), shop.put("2.tif", 22), shop.put("3.tif", 33)
    shop.run(".")
    one.rename(shop.root / "aside")
    two.rename(one)
    (shop.root / "aside").rename(two)
    three.rename(shop.root / "4.tif")
    shutil.copy2(one, shop.root / "5.tif")
    shop.run(".")
    assert (shop.read, shop.held()) == (
        ["./5.tif"],
        [("1.tif", 1, 22), ("2.tif", 1, 11), ("4.tif", 1, 33), ("5.tif", 1, 22)],
    )
    assert [record["source"] for record in shop.records()] == ["./2.tif", "./1.tif", "./4.tif", "./5.tif"]


@pytest.mark.parametrize("kill_at", [None, 1])
def test_a_file_that_is_gone_is_reported_and_keeps_its_pages(shop, capfd, kill_at):
    photo = shop.put("1.tif", 11, 12)
    shop.run("1.tif", kill_at=kill_at)
    before = shop.index.read_bytes()
    photo.unlink()
    assert (shop.run("1.tif"), shop.index.read_bytes()) == (1, before)
    assert "1.tif: no such file" in capfd.readouterr().err


def test_failures_are_tried_again_and_do_not_pile_up(shop):
    shop.put("1.tif", 11, 12)
    (shop.root / "2.tif").write_text("not an image")
    shop.run("1.tif", "2.tif", "3.tif", fail_at=0)
    shop.run("1.tif", "2.tif", "3.tif")
    assert shop.held() == [("1.tif", 1, 11), ("1.tif", 2, 12), ("2.tif", 0, 0), ("3.tif", 0, 0)]


def test_unchanged_files_are_not_loaded_and_the_index_is_not_written(shop, monkeypatch):
    photo = shop.put("1.tif", 11)
    shop.run(".")
    os.utime(photo, (5, 5))
    shop.run(".")
    assert shop.read == []
    before = identity.stamp_of(str(shop.index))
    monkeypatch.setattr(identity, "load_bytes", lambda path: pytest.fail(f"{path} was loaded"))
    assert (shop.run("."), shop.read, identity.stamp_of(str(shop.index))) == (0, [], before)


def test_a_photo_replaced_while_it_is_read_is_read_again(shop):
    shop.put("1.tif", 11)
    shop.before_each = lambda: shop.put("1.tif", 22)
    shop.run(".")
    shop.before_each = lambda: None
    shop.run(".")
    assert shop.held() == [("1.tif", 1, 22)]


def test_an_index_may_be_copied_with_its_photos_or_moved_without_them(shop):
    shop.put("a/1.tif", 11)
    shop.run("a")
    shop.root = Path(shutil.copytree(shop.root, shop.root.with_name("copy")))
    shop.index = shop.root / shop.index.name
    shop.run("a")
    assert (shop.read, shop.held()) == ([], [("a/1.tif", 1, 11)])
    shop.index = shop.index.rename(shop.root / "a" / shop.index.name)
    shop.run("a")
    assert (shop.read, shop.held()) == ([], [("1.tif", 1, 11)])


@json_lines_only
def test_results_saved_without_their_origin_are_resumed_and_gain_one(shop):
    for name, widths in {"cut.tif": (11, 12), "whole.tif": (21, 22), "failed.tif": (31,), "last.tif": (41,)}.items():
        shop.put(name, *widths)
    saved = [
        ("cut.tif", 1, 11),
        ("./whole.tif", 1, 21),
        ("./whole.tif", 2, 22),
        ("other.tif", 1, 5),
        ("last.tif", 1, 41),
    ]
    records = [Failure("failed.tif", "timed out").to_dict(), *(page_of(*page).to_dict() for page in saved)]
    for record in records[1:]:
        del record["blocks"], record["lines"][0]["confidence"]
    shop.index.write_text("\n".join(map(json.dumps, records)))
    shop.run(".")
    assert shop.read == ["./cut.tif", "./failed.tif"]
    assert [{key: r[key] for key in r if key != "file"} for r in shop.records()[:4]] == records[2:]
    shop.put("whole.tif", 23)
    shop.run(".")
    assert shop.read == ["./whole.tif"]


@json_lines_only
@pytest.mark.parametrize(("start", "end"), [("", "\r"), ("\ufeff", "\r\n"), ("\n", "\n\n")])
def test_an_index_saved_by_an_editor_loses_nothing(shop, start, end):
    shop.put("1.tif", 11, 12)
    shop.run(".")
    shop.index.write_bytes((start + shop.index.read_text("utf-8").replace("\n", end)).encode())
    shop.put("2.tif", 22)
    shop.run(".")
    assert shop.read == ["./2.tif"]
    assert main(["convert", "i.jsonl", "-o", "all.txt"]) == 0
    assert Path("all.txt").read_text("utf-8").count("Số") == 3


@json_lines_only
def test_an_index_cut_at_any_byte_of_its_last_line_is_mended(shop):
    shop.put("1.tif", 11, 12)
    shop.run(".")
    whole = shop.index.read_bytes()
    second = whole.index(b"\n") + 1
    for end in [second + 1, second + 12, whole.rindex("ố".encode()) + 1, len(whole) - 2, len(whole) - 1]:
        shop.index.write_bytes(whole[:end])
        assert (shop.run("."), shop.index.read_bytes()) == (0, whole)


@json_lines_only
@pytest.mark.parametrize(
    "damage", [lambda text: text.replace("\n", ""), lambda text: text.replace('"Số 12"', "null").strip()]
)
def test_an_index_that_is_not_understood_is_left_alone(shop, damage):
    shop.put("1.tif", 11, 12)
    shop.run(".")
    shop.index.write_text(text := damage(shop.index.read_text("utf-8")), "utf-8")
    assert (shop.run("."), shop.index.read_text("utf-8")) == (2, text)


@pytest.mark.parametrize("flags", [["--resume"], [], ["--format", "csv"]])
def test_a_second_run_is_refused_by_any_name_even_after_the_file_was_replaced(shop, signspot, flags):
    shop.put("1.tif", 11)
    shop.run(".", fail_at=0)
    (shop.root.parent / "link.jsonl").symlink_to(shop.index)
    others = []
    shop.before_each = lambda: others.append(signspot("read", "shop", "-o", "link.jsonl", *flags))
    assert (shop.run("."), shop.held()) == (0, [("1.tif", 1, 11)])
    assert [(other.returncode, "another run is writing to link.jsonl" in other.stderr) for other in others] == [
        (2, True)
    ]
    assert sorted(path.name for path in shop.root.iterdir()) == ["1.tif", shop.index.name]


@json_lines_only
def test_a_rewrite_that_fails_leaves_the_index_as_it_was(shop, monkeypatch):
    shop.put("1.tif", 11)
    shop.run(".")
    before = shop.index.read_bytes()
    shop.put("1.tif", 22)

    def full(_):
        raise OSError(28, "No space left on device", "i.jsonl")

    monkeypatch.setattr(os, "fsync", full)
    assert (shop.run("."), shop.index.read_bytes(), len([*shop.root.iterdir()])) == (2, before, 2)


@pytest.mark.parametrize("shop", ["i.db"], indirect=True)
@pytest.mark.parametrize("step", ["_planned", "_insert"])
def test_a_database_that_is_stopped_amid_a_change_has_none_of_it(shop, monkeypatch, step):
    def stopped(*arguments):
        done = real(*arguments)
        if step == "_insert" or next(calls):
            raise Killed
        return done

    shop.put("1.tif", 11, 12)
    shop.run(".")
    shop.put("1.tif" if step == "_planned" else "2.tif", 22)
    before, real, calls = shop.held(), getattr(DatabaseIndex, step), count()
    monkeypatch.setattr(DatabaseIndex, step, stopped)
    assert (shop.run("."), shop.held()) == (None, before)


def test_a_video_counts_as_whole_only_if_it_was_read_to_its_end(shop):
    clip = shop.put("1.mp4", 11, 12, 13, video=True)
    shop.put("2.mp4", 21, video=True)
    shop.run("1.mp4", kill_at=2)
    assert shop.held() == [("1.mp4", 1, 11), ("1.mp4", 2, 12)]
    shop.run("1.mp4", "2.mp4")
    assert shop.read == ["1.mp4", "2.mp4"]
    clip.rename(shop.root / "3.mp4")
    for _ in range(2):
        shop.run("2.mp4", "3.mp4")
        assert (shop.read, shop.held()) == ([], [("2.mp4", 1, 21), *[("3.mp4", n, 10 + n) for n in (1, 2, 3)]])


@pytest.mark.parametrize("name", ["elsewhere/new.jsonl", "elsewhere/new.db"])
def test_a_converted_index_resumes_where_the_first_left_off(shop, name):
    for number in range(3):
        shop.put(f"{number}.tif", 10 + number)
    shop.put("3.mp4", 31, 32, video=True)
    shop.run(".", "3.mp4", kill_at=4)
    assert main(["convert", shop.index.name, "-o", name]) == 0
    shop.index = shop.root / name
    shop.put("1.tif", 99)
    shop.run("../0.tif", "../1.tif", "../3.mp4", cwd="elsewhere")
    assert shop.read == ["../1.tif", "../3.mp4"]


def test_an_index_stays_of_its_kind_whatever_its_name(shop):
    shop.put("1.tif", 11)
    shop.run(".")
    start = shop.index.read_bytes()[:10]
    shop.index = shop.index.rename(shop.root / ("i.db" if shop.index.suffix == ".jsonl" else "i.jsonl"))
    shop.put("2.tif", 22)
    assert (shop.run("."), shop.read, shop.index.read_bytes()[:10], len(shop.held())) == (0, ["./2.tif"], start, 2)


@pytest.mark.parametrize("seed", range(15))
def test_any_kills_resumes_moves_and_edits_end_with_one_current_result_for_each_page(shop, seed, capfd):
    rng = random.Random(seed)
    folders, widths = ["jan", "jan/DCIM", "feb", "feb/DCIM"], count(1)
    names = [f"{folder}/{number}.tif" for folder in folders for number in (1, 2)]
    for folder in folders:
        (shop.root / folder).mkdir()
    files = {}
    for _ in range(40):
        name, old = rng.choice(names), rng.choice(list(files)) if files else None
        action = rng.choice(["write", "move", "copy", "touch", "read", "read", "read"]) if old else "write"
        if action == "write":
            files[name] = [next(widths) for _ in range(rng.randint(1, 3))]
            shop.put(name, *files[name], video=rng.random() < 0.3)
        elif action == "move":
            (shop.root / old).replace(shop.root / name)
            files[name] = files.pop(old)
        elif action == "copy" and name != old:
            shutil.copy2(shop.root / old, shop.root / name)
            files[name] = files[old]
        elif action == "touch":
            (shop.root / old).touch()
        elif action == "read":
            cwd = rng.choice([".", *folders])
            paths = [os.path.relpath(shop.root / path, shop.root / cwd) for path in rng.sample(folders + names, 3)]
            size = shop.index.stat().st_size if shop.index.exists() and shop.index.suffix == ".jsonl" else 0
            if shop.run(*paths, cwd=cwd, kill_at=rng.randrange(8), fail_at=rng.randrange(8)) is None and size:
                os.truncate(shop.index, max(shop.index.stat().st_size - rng.randrange(300), 0))  # killed while writing
    assert shop.run(*files) == 0
    # A file that is gone keeps its results, so only those that exist are compared.
    current = [record for record in shop.held() if record[0] in files]
    assert current == sorted((name, n, width) for name in files for n, width in enumerate(files[name], start=1))
    found = [record for record in shop.held() if record[1]]
    assert len({record[:2] for record in found}) == len(found)
    shop.run(*files)
    assert shop.read == []
    capfd.readouterr()
    main(["find", "số", shop.index.name, "--json"])
    matches = map(json.loads, capfd.readouterr().out.splitlines())
    assert sorted((match["page"], match["name"]) for match in matches) == sorted((n, f"Số {w}") for _, n, w in found)
