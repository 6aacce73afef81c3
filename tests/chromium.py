"""A real browser."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.common.by import By

QUIET = ["quic", "sync", "background-networking", "component-update", "gpu"]


def start_chromium():
    programs = {name: shutil.which(name) for name in ("chromium", "chromedriver")}
    assert all(programs.values()), "these tests need Debian's chromium and chromium-driver"
    options = webdriver.ChromeOptions()
    options.binary_location = programs["chromium"]
    options.accept_insecure_certs = True  # the tests' proxy has an authority of its own
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in ["--headless", "--no-first-run", "--window-size=1400,1600", *(f"--disable-{name}" for name in QUIET)]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # it will not start as root otherwise
    return webdriver.Chrome(options, webdriver.ChromeService(programs["chromedriver"]))


def shown(browser, selector):
    found = browser.find_elements(By.CSS_SELECTOR, selector)
    return [element.get_attribute("textContent") for element in found if element.is_displayed()]
