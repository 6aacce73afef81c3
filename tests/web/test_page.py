"""The page at /, and `fetch`, in a real browser."""

import base64

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from chromium import shown, start_chromium
from pdf_readers import pdfium_texts
from sign_files import OTHER, SIGN, SIGN_TEXT, pages
from signspot import Page
from signspot.serving.local import wait_until

PHOTO, SCAN = SIGN.encode("JPEG"), pages("PDF", SIGN.image, OTHER.image)
WORDS = SIGN_TEXT.split()
FILE = "const file = new File([Uint8Array.from(atob(arguments[0]), (c) => c.charCodeAt(0))], arguments[1]);"
TRANSFER = f"{FILE} const data = new DataTransfer(); data.items.add(file);"
DROP = f"{TRANSFER} document.body.dispatchEvent(new DragEvent('drop', {{dataTransfer: data, bubbles: true}}))"
PASTE = f"{TRANSFER} document.body.dispatchEvent(new ClipboardEvent('paste', {{clipboardData: data, bubbles: true}}))"


@pytest.fixture(scope="module")
def browser():
    with start_chromium() as driver:
        yield driver


@pytest.fixture
def page(browser, embedded):
    browser.get_log("browser")
    browser.get(embedded.url)
    return browser


def give(browser, script, data, name="a"):
    return browser.execute_script(script, base64.b64encode(data).decode(), name)


def outcome(browser):
    wait_until(lambda: not shown(browser, "#stop") and any(shown(browser, "#note, #problem")))
    return "".join(shown(browser, "#note, #problem"))


@pytest.mark.parametrize(("data", "read"), [(PHOTO, [SIGN_TEXT]), (SCAN, [SIGN_TEXT, "HOTEL"])], ids=["photo", "pdf"])
def test_the_page_and_fetch_read(browser, front, write, data, read):
    browser.get(front.url)
    browser.find_element(By.ID, "file").send_keys(str(write("a", data)))
    words = " ".join(read).split()
    assert outcome(browser) == f"Read {len(words)} words"
    assert (shown(browser, "span[data-word]"), len(shown(browser, "polygon"))) == (words, len(words))
    progress = browser.find_element(By.ID, "progress")
    assert progress.get_property("value") == progress.get_property("max") == len(shown(browser, "img")) == len(read)
    loaded = browser.execute_script("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert all(address.startswith(front.url) for address in loaded)
    assert browser.get_log("browser") == []
    answer = give(browser, f"{FILE} return fetch('/read', {{method: 'POST', body: file}}).then((r) => r.json())", data)
    assert [Page.from_dict(each).text for each in answer["pages"]] == read


@pytest.mark.parametrize("script", [DROP, PASTE], ids=["drop", "paste"])
def test_dropping_and_pasting_with_a_name_that_stays_text(page, script):
    give(page, script, PHOTO, name := "<img src=x><b>phở")
    assert (outcome(page), shown(page, "h2"), shown(page, "span[data-word]")) == ("Read 4 words", [name], WORDS)
    ActionChains(page, 0).move_to_element(page.find_element(By.TAG_NAME, "polygon")).perform()
    assert shown(page, "#tip")[0].startswith("PHỞ ")


def test_an_error_is_shown_and_the_next_file_clears_it(page):
    give(page, DROP, b"only text")
    assert (outcome(page), shown(page, "[role=alert]")) == ("not an image", ["not an image"])
    give(page, DROP, PHOTO)
    assert outcome(page) == "Read 4 words"


def test_stopping_keeps_the_pages_so_far(page):
    give(page, DROP, pages("PDF", *[OTHER.image] * 300))
    wait_until(lambda: page.find_elements(By.TAG_NAME, "section"))
    assert shown(page, "#note")[0].endswith(" of 300 pages…")
    page.find_element(By.ID, "stop").click()
    assert outcome(page) == "Stopped"
    assert 0 < len(page.find_elements(By.TAG_NAME, "section")) < 300


def test_the_keyboard_changes_the_preset_copies_downloads_and_searches(page, tmp_path):
    def press(*keys):
        ActionChains(page, 0).send_keys(*keys).perform()
        return page.switch_to.active_element.get_attribute("id")

    page.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    page.execute_cdp_cmd("Browser.grantPermissions", {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]})
    give(page, DROP, SCAN, "scan.pdf")
    outcome(page)
    assert press(Keys.TAB) == "choose"
    while press(Keys.TAB) != "preset":
        assert page.switch_to.active_element.get_attribute("id") == "photograph"
    press(Keys.ARROW_UP)
    assert outcome(page) == "Read 5 words"
    assert page.execute_script("return performance.getEntries().some(({name}) => name.endsWith('preset=fast'))")
    assert press(Keys.TAB, Keys.ENTER) == "copy"
    assert page.execute_script("return navigator.clipboard.readText()") == f"{SIGN_TEXT}\n\nHOTEL"
    assert press(Keys.TAB, Keys.TAB, Keys.ENTER) == "download"
    wait_until((tmp_path / "scan.pdf.pdf").exists)
    assert pdfium_texts(tmp_path / "scan.pdf.pdf") == [" ".join(WORDS), "HOTEL"]
    assert press(Keys.TAB, "pho") == "query"
    assert shown(page, "span.hit") == ["PHỞ"]
    Select(page.find_element(By.ID, "format")).select_by_visible_text("csv")
    page.find_element(By.ID, "download").click()
    wait_until((tmp_path / "scan.pdf.csv").exists)


def test_a_phone_gets_its_camera_and_needs_no_sideways_scrolling(page, write):
    screen = {"width": 360, "height": 700, "deviceScaleFactor": 2, "mobile": True}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    page.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
    assert shown(page, "#photograph") == ["Take a photo"]
    page.find_element(By.CSS_SELECTOR, "[capture]").send_keys(str(write("a.jpg", PHOTO)))
    assert outcome(page) == "Read 4 words"
    assert page.execute_script("return document.documentElement.scrollWidth") == 360
    page.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    page.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})
