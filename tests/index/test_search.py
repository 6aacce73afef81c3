"""`signspot find`. Every search here runs on both kinds of index, which must answer alike."""

import json
import random
import subprocess
import sys
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import pytest

from signspot import Failure, Location, export
from signspot.cli.main import main
from signspot.index.folding import tokens
from street import MARKET, TAKEN, moved, photo

NEAR = f"--near={MARKET.latitude},{MARKET.longitude}"


@pytest.fixture
def indexed(write, capfd):
    def indexed(*results):
        write("i.jsonl", export(results, "jsonl"))
        main(["convert", "i.jsonl", "-o", "i.db"])
        capfd.readouterr()
        return find

    def find(*arguments):
        scanned, looked_up = ((main(["find", *arguments, i]), capfd.readouterr().out) for i in ("i.jsonl", "i.db"))
        assert scanned == looked_up
        assert scanned[0] == (0 if scanned[1] else 1)
        return scanned[1].splitlines()

    return indexed


def sources(rows):
    return [row.split("\t")[0] for row in rows]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("duc phat", "Tiệm ĐỨC PHÁT"),
        ("Đức  Phát", "Tiệm ĐỨC PHÁT"),
        ("ducph", "Tiệm ĐỨC PHÁT"),
        ("phat bánh", "Tiệm ĐỨC PHÁT / Bánh mì"),
        ("0901 234", "ĐT:090.123.456"),
        ("com bep lua", "BẾP LỬA / CƠM NIÊU"),
        ("nie lu", "BẾP LỬA / CƠM NIÊU"),
        ("456 bep", "ĐT:090.123.456 / BẾP LỬA"),  # two signs, but one after the other
        ("tiem bep", None),
        ("anh", None),
        ("12 bep", None),
        ("?", None),
        ('bep" OR "x', None),
        ("NEAR(com*)", None),
    ],
)
def test_what_matches(indexed, query, found):
    page = photo("a.jpg", "Tiệm ĐỨC PHÁT / Bánh mì / ĐT:090.123.456", "BẾP LỬA / Kính mời 120 / CƠM NIÊU")
    assert indexed(Failure("b.jpg", "bep"), page)(query) == ([f"a.jpg\t{found}"] if found else [])


@pytest.mark.parametrize(
    ("query", "best_first"),
    [
        ("phở", ["Quán / ^PHỞ", "^Quán / PHỞ", "PHO", "PHỐ", "PH Ở", "PHỞBÒ", "PHONG"]),
        ("pho bo", ["^PHỞ BÒ", "^Quán / PHỞ BÒ", "BÒ PHỞ", "PHOBO", "PHỐ BÓNG", "BÓNG PHONG"]),
        ("hòa", ["HOÀ", "HOA", "HÓA"]),
        ("vinamilk", ["VINAMILK", "VINA MILK", "VINAMILKS", "VINAMLIK"]),
    ],
)
def test_the_better_match_comes_first(indexed, query, best_first):
    find = indexed(*(photo(str(n), sign) for n, sign in reversed(list(enumerate(best_first)))))
    assert sources(find(query)) == list(map(str, range(len(best_first))))
    assert find(query, "--limit", "2") == find(query)[:2]


def test_a_longer_word_may_have_one_slip_and_a_number_none(indexed):
    find = indexed(photo("a", "Sữa VINAMILK / Bún 123456"))
    assert all(find(query) for query in ("vinamik", "vinamillk", "winamilk", "vinamlik sua", "sữa vinamiilk"))
    assert not any(find(query) for query in ("winamik", "ban", "123457", "vinamik sau"))


def test_a_telephone_number_is_found_in_any_spelling(indexed):
    spellings = ["0901234567", "090.123.4567", "+84 90 123 45 67", "(+84) 0901-234-567", "84901234567"]
    spellings += ["0084 901 234 567", "901 234 567"]
    others = photo("other", "0901234568", "1901234567"), photo("london", "020 7946 0958")
    find = indexed(*(photo(text, f"PHỞ / ĐT{text}") for text in spellings), *others)
    for query in [*spellings, "+84 90 123 4567 phở"]:
        assert sources(find(query)) == spellings
    assert set(sources(find("+84 90 123"))) == {*spellings[:-1], "other"}
    assert (sources(find("+44 20 7946 0958")), find("bún +84 90 123 4567 x")) == (["london"], [])


@pytest.mark.parametrize("start", [MARKET, Location(-33.86, 179.9999), Location(89.9, -20)], ids=str)
def test_near_keeps_what_is_within_the_distance_nearest_first(indexed, start):
    places = {"300": moved(0, 300, start), "40": moved(-40, 0, start), "9000": moved(-9000, 0, start), "none": None}
    places["far"] = Location(-start.latitude, 0)
    find = indexed(*(photo(name, "PHỞ", location=place) for name, place in places.items()))
    near = f"{start.latitude},{start.longitude}"
    assert find("pho", "--near", f"{near},301") == ["40\tPHỞ\t40 m", "300\tPHỞ\t300 m"]
    found = [len(find("pho", "--near", f"{near},{metres}")) for metres in (0, 39, 41, 299, 8990, 9010, 99_000, 1e9)]
    assert found == [0, 0, 1, 1, 2, 3, 3, 4]


@pytest.mark.parametrize("flag", ["--near=1,2", "--near=106,10,5", "--near=1,2,-3", "--near=nan,2,3", "--limit=-1"])
def test_a_flag_that_means_nothing_is_refused(flag):
    with pytest.raises(SystemExit, match="2"):
        main(["find", "pho", "i.db", flag])


def test_a_match_gives_its_place_and_its_moment_in_a_video(indexed):
    find = indexed(photo("clip.mp4", "^BẾP LỬA / Cơm", page=2, location=MARKET, taken=TAKEN, seconds=83.44))
    assert find("com") == ["clip.mp4, 1:23.4\tCơm"]
    assert json.loads(*find("com", "--json", f"{NEAR},5")) == {
        **{"source": "clip.mp4", "page": 2, "width": 640, "height": 480},
        **{"location": MARKET.to_dict(), "taken": TAKEN, "seconds": 83.44, "metres": 0},
        **{"match": "words", "name": "BẾP LỬA", "lines": [{"text": "Cơm", "box": [0, 100, 500, 130]}]},
    }


def test_several_indexes_are_ranked_as_one(indexed, write):
    find = indexed(photo("worst", "PHONG"), photo("best", "PHỞ"))
    write("more.jsonl", export(photo("middling", "PHỐ"), "jsonl"))
    assert sources(find("phở", "more.jsonl")) == ["best", "middling", "worst"]


def test_only_a_terminal_gets_a_limit_that_it_did_not_ask_for(indexed, monkeypatch):
    find = indexed(*(photo(str(n), "PHỞ") for n in range(30)))
    assert len(find("pho")) == 30
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert (len(find("pho")), len(find("pho", "--limit", "0"))) == (20, 30)


@pytest.mark.parametrize("index", ["i.jsonl", "i.db"])
def test_with_no_match_the_closest_spellings_are_shown(indexed, capfd, index):
    indexed(photo("a", "Open daily"), photo("b", "HOTEL"))
    assert main(["find", "opem dally", index]) == main(["find", "open dolly", index]) == 1
    assert capfd.readouterr().err.endswith("signspot: no match; the closest are:\na\tOpen daily\n")


def test_a_page_without_blocks_is_one_sign_and_one_with_hundreds_loses_none(indexed):
    crowded = photo("crowded", *(f"gian hàng {n}" for n in range(300)))
    find = indexed(replace(photo("plain", "BẾP LỬA", "mời", "CƠM"), blocks=()), crowded, photo("next", "x"))
    assert [sources(find(query)) for query in ("com bep", "299 gian", "299 297")] == [["plain"], ["crowded"], []]


def in_order(page, query):
    """Whether the query's letters run on from the start of some word, whatever the spaces and the lines."""
    words = [token for line in page.lines for token in tokens(line.text)]
    return any("".join(words).startswith("".join(tokens(query)), at) for at in accumulate(map(len, words), initial=0))


@pytest.mark.parametrize("seed", range(3))
def test_any_query_gives_the_same_on_both_kinds_and_all_that_holds_it_in_order(indexed, seed):
    rng = random.Random(seed)
    words = "PHỞ phố Pho phong ph ở bò BÓNG b Đức ðuc thành THÁNH tranh hoà hòa A4 4 090 12 +84 90.123 4567 Straße 店 -"
    words = [*words.split(), "vinamilk", "vinamlik", "x" * 23, "x" * 30]

    def some(make, most, between=" "):
        return between.join(make() for _ in range(rng.randint(1, most)))

    def sign():
        return some(lambda: rng.choice(["", "^"]) + some(lambda: rng.choice(words), 3), 3, " / ")

    def place():
        return rng.choice([None, moved(rng.gauss(0, 900), rng.gauss(0, 900))])

    pages = [photo(str(n), *some(sign, 3, "|").split("|"), location=place()) for n in range(30)]
    find, kinds = indexed(*pages), set()
    for _ in range(25):
        text = " ".join(rng.choice(pages).text.split()[rng.randrange(4) :]) + " pho"
        stretch = rng.choice([text, text.replace(" ", ""), text.replace("h", " h")])[: rng.choice([2, 5, 9, 20, 60])]
        for query in filter(tokens, (stretch.lstrip("- "), some(lambda: rng.choice(words), 3).lstrip("- "))):
            matches = list(map(json.loads, find(query, "--json")))
            assert {match["source"] for match in matches} >= {page.source for page in pages if in_order(page, query)}
            kinds |= {match["match"] for match in matches}
        find(rng.choice(words[:12]), f"{NEAR},{rng.choice([240, 1500, 20_000])}", "--limit", "4")
    assert kinds >= {"words", "other accents", "prefix", "slip"}


def test_a_search_loads_no_heavy_library(indexed):
    indexed(photo("a", "PHỞ"))
    script = "import sys; from signspot.cli.main import main; main(['find', 'pho', 'i.db']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert loaded[:2] == ["a", "PHỞ"]
    assert not {"numpy", "PIL", "cv2", "grpc", "rapidfuzz", "phonenumbers", "filelock", "tempfile"} & set(loaded)
    assert sorted(path.name for path in Path().iterdir()) == ["i.db", "i.jsonl"]
