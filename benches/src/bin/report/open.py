"""Prints, for each round, the seconds until a report and a picture are painted, and those of a
search and of a sort. Each round has a new browser."""

import shutil
import sys
import time
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

ROUNDS = 5
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def seconds_to_show(page: Page, address: str, selector: str) -> float:
    start = time.perf_counter()
    page.goto(address)
    page.wait_for_function("(it) => document.querySelector(it) !== null", arg=selector)
    page.evaluate(PAINTED)
    return time.perf_counter() - start


def run_round(browser: Browser, report: str, picture: str) -> None:
    page = browser.new_page()
    usable = seconds_to_show(page, report, ".box")
    search = seconds_to_show(page, f"{report}#search?q=17", "#sort-by-found-by")
    sort = seconds_to_show(page, f"{report}#links?sort=errors", "th[aria-sort]")
    page.close()
    print(usable, seconds_to_show(browser.new_page(), picture, "svg"), search, sort)


with sync_playwright() as playwright:
    for _ in range(ROUNDS):
        with playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser:
            run_round(browser, *(Path(path).as_uri() for path in sys.argv[1:]))
