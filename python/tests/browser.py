"""Chromium, for the report. A page that logs anything or asks for another file fails its test."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-component-update", "--disable-sync"]


@contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "the report's tests need chromium, which `make test` installs"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@contextmanager
def watched_page(browser, path, fragment="", **options):
    options = {"viewport": {"width": 1280, "height": 800}} | options
    with browser.new_context(offline=True, **options) as context:
        page = context.new_page()
        page.set_default_timeout(20_000)
        complaints, requests = [], set()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        context.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.goto(path.as_uri() + fragment)
        yield page
        assert complaints == []
        assert requests == {path.as_uri()}


def title(page):
    return page.locator("h1")


def column(page, name):
    """The texts in one column of the table that sorts."""
    table = page.locator("table:has(.sorter)")
    table.wait_for()
    index = table.locator("th").all_text_contents().index(name)
    return table.locator(f"td:nth-child({index + 1})").all_text_contents()


def box(page, label):
    return page.locator(".box").filter(has=page.get_by_text(label, exact=True))


def search(page, text):
    page.get_by_role("searchbox").fill(text)
    page.get_by_role("searchbox").press("Enter")
    page.get_by_role("heading", name=f"for “{text}”").wait_for()
