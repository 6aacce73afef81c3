"""The HTML report, in a real browser."""

import shutil
import unicodedata
from dataclasses import replace

import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from chromium import shown, start_chromium
from pictures import Text, line, render
from signspot import Failure, export

ATTACK = "<img/src=x/onerror=document.title='ran'></script>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    pictures = {
        "shop.png": render([*line("PHỞ ĐỨC PHÁT", 1000, 300, 160), Text("ngon", 1500, 1000, 160, 30)], (2000, 1200)),
        "<b>other.png": render([*line("Bánh mì", 320, 100), Text(ATTACK, 320, 300, 20)], background="yellow"),
    }
    shop, other = (picture.page(str(picture.save(folder / name))) for name, picture in pictures.items())
    shop = replace(shop, words=tuple(replace(word, confidence=0.87) for word in shop.words))
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_bytes(export([shop, other, Failure(ATTACK, "not an image")], "html").encode())
    shutil.rmtree(folder)  # the report stands alone
    return path


@pytest.fixture(scope="module")
def chromium():
    with start_chromium() as driver:
        yield driver


@pytest.fixture
def browser(chromium, report):
    chromium.get(report.as_uri())
    yield chromium
    assert chromium.get_log("browser") == []


def test_hovering_over_a_word_in_the_photo_shows_its_text_and_confidence(browser):
    photo = browser.find_element(By.TAG_NAME, "img")
    scale = photo.size["width"] / 2000
    assert shown(browser, "#tip") == []
    ActionChains(browser, 0).move_to_element_with_offset(photo, int(500 * scale), int(400 * scale)).perform()
    assert shown(browser, "#tip") == ["ngon  87%"]
    ActionChains(browser, 0).move_to_element(photo).perform()
    assert shown(browser, "#tip") == []


@pytest.mark.parametrize("query", ["duc phat", "Đức Phát", unicodedata.normalize("NFD", "đức phá"), "DUCPHAT"])
def test_search_with_or_without_accents(browser, query):
    box = browser.find_element(By.ID, "query")
    box.send_keys(query)
    assert shown(browser, "span.hit") == ["ĐỨC", "PHÁT"]
    assert (len(shown(browser, "polygon.hit")), len(shown(browser, "h2"))) == (2, 1)
    assert shown(browser, "#status") == ["Found in 1 of 2 pictures"]
    box.send_keys(Keys.BACKSPACE * len(query))
    assert (shown(browser, ".hit"), len(shown(browser, "h2"))) == ([], 3)


def test_a_search_does_not_start_inside_a_word(browser):
    browser.find_element(By.ID, "query").send_keys("anh")
    assert shown(browser, "#status") == ["Found in 0 of 2 pictures"]


def test_text_stays_text(browser):
    ActionChains(browser, 0).move_to_element(browser.find_elements(By.TAG_NAME, "polygon")[-1]).perform()
    assert shown(browser, "#tip") == [f"{ATTACK}  100%"]
    assert shown(browser, "h2")[1].endswith("<b>other.png")
    assert shown(browser, "h2")[2] == ATTACK
    assert (browser.title, len(browser.find_elements(By.CSS_SELECTOR, "img, b"))) == ("signspot report", 2)


def test_the_photos_are_inside_the_report(browser, tmp_path):
    browser.find_elements(By.TAG_NAME, "img")[1].screenshot(str(tmp_path / "shown.png"))
    assert Image.open(tmp_path / "shown.png").getpixel((20, 20))[:3] == pytest.approx((255, 255, 0), abs=4)
