import json
import subprocess
import sys

import numpy as np
import pytest
import shapely

from layout.test_reading_order import SHEETS
from layout.typesetting import SIZE, laid_out, page_of, photographed, probe_of
from signspot import Line, Page, Word
from signspot.geometry.contours import from_quads
from signspot.layout.spines import to_points
from signspot.spotting import assemble

MENU, _ = SHEETS["a menu of two lists"]


def test_each_page_of_a_batch_is_what_it_is_alone():
    random = np.random.default_rng(0)
    sheets = [photographed(texts, "from below") for texts, _ in SHEETS.values()]
    sheets.insert(3, ([], sheets[0][1][:0]))
    images = [random.integers(0, 255, (4, 4, 3), np.uint8).repeat(300, 0).repeat(300, 1) for _ in sheets[:2]]
    images = [images[place % 2] for place in range(len(sheets))]
    pictures = np.repeat(np.arange(len(sheets)), [len(words) for words, _ in sheets])
    together = assemble.pages(
        np.full((len(sheets), 2), SIZE),
        np.zeros(len(sheets), int),
        pictures,
        np.concatenate([contours for _, contours in sheets]),
        [word for words, _ in sheets for word in words],
        np.ones(len(pictures)),
        probe_of(*images),
    )
    assert together == [page_of(*sheet, probe_of(image)) for sheet, image in zip(sheets, images, strict=True)]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_picture_has_the_upright_order_and_its_own_coordinates(turns):
    words, contours = photographed(MENU)
    upright = page_of(words, contours)
    for _ in range(turns):
        contours = np.stack([SIZE - contours[..., 1], contours[..., 0]], -1)  # clockwise
    page = page_of(words, contours, turns=turns)
    assert page.text == upright.text
    assert abs(contours[:, 0] - page.words[0].polygon[0]).sum(1).min() < 0.2


def test_blocks_hold_every_line_once_and_enclose_them():
    page = laid_out(MENU, "tilted")
    assert [line for block in page.blocks for line in block.lines] == list(range(len(page.lines)))
    assert [word for line in page.lines for word in line.words] == list(range(len(page.words)))
    for block in page.blocks:
        lines = shapely.MultiPoint([point for line in block.lines for point in page.lines[line].polygon])
        assert shapely.Polygon(block.polygon).buffer(0.2).contains(lines)
        assert shapely.Polygon(block.polygon).area < 1.1 * lines.minimum_rotated_rectangle.area


def test_a_line_is_as_sure_as_its_least_sure_word():
    words, contours = photographed(MENU)
    sure = np.linspace(0.1, 0.9, len(words))
    (page,) = assemble.pages(
        np.array([(SIZE, SIZE)]), np.zeros(1, int), np.zeros(len(words), int), contours, words, sure
    )
    assert [line.confidence for line in page.lines] == [
        min(page.words[word].confidence for word in line.words) for line in page.lines
    ]


def test_tabs_survive_saving():
    page = laid_out(MENU)
    assert "Chè\t9.000đ\n" in Page.from_dict(json.loads(json.dumps(page.to_dict()))).text


def test_a_page_saved_without_blocks_or_lines_confidences_opens():
    fields = laid_out(MENU).to_dict()
    del fields["blocks"], fields["lines"][0]["confidence"]
    fields["words"][1]["confidence"] = 0.25
    page = Page.from_dict(fields)
    assert (page.blocks, page.lines[0].confidence) == ((), 0.25)
    assert page.text.startswith("Bún riêu cua\n40.000đ\n")


def test_a_box_encloses_its_polygon():
    polygon = ((2, 1), (9, 3), (8, 7), (1, 5))
    assert Word("a", 1, polygon).box == Line("a", polygon, (0,)).box == (1, 1, 9, 7)


def test_a_page_draws_itself_only_once_signspot_is_imported():
    script = """
import sys, signspot_client
page = signspot_client.Page("", 1, 8, 8)
assert page._repr_jpeg_() is None and "signspot" not in sys.modules
import signspot
assert page._repr_jpeg_().startswith(b"\\xff\\xd8")
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_any_jumble_of_words_loses_none(seed):
    random = np.random.default_rng(seed)
    count = random.integers(1, 80)
    corners = random.integers(0, 12, (count, 1)) * 40 + 1j * random.integers(0, 30, (count, 1)) * 7
    shapes = random.integers(0, 90, (count, 1)) * np.array([0, 1, 1, 0]) + random.choice(
        [0, 14, 16, 50], (count, 1)
    ) * np.array([0, 0, 1j, 1j])
    quads = corners + shapes * random.choice([1, 1, 1, 1j, -1, 0.8 + 0.6j], (count, 1))
    words = random.choice(["", "7", "45k", "Phở bò tái", "and so on", "Name:", "-"], count).tolist()
    image = random.integers(0, 255, (8, 8, 3), np.uint8).repeat(60, 0).repeat(60, 1)
    page = page_of(words, from_quads(to_points(quads)), probe_of(image))
    assert sorted(word.text for word in page.words) == sorted(words)
    assert [line for block in page.blocks for line in block.lines] == list(range(len(page.lines)))
