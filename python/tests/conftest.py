import subprocess
import sys
from contextlib import ExitStack

import pytest
from browser import chromium, watched_page
from ibsim import Ibsim

import ibfabric


@pytest.fixture
def scanner():
    with ibfabric.Scanner(sim="demo") as scanner:
        yield scanner


@pytest.fixture
def demo(scanner):
    return scanner.discover()


@pytest.fixture
def edited(demo, tmp_path):
    """Makes a topology file of the demo fabric with some text replaced."""

    def edit(*replacements):
        text = demo.to_topology()
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        path = tmp_path / "edited.topo"
        path.write_text(text)
        return path

    return edit


@pytest.fixture
def command():
    """Runs the command that the package installs."""

    def run(*args):
        line = [f"{sys.prefix}/bin/ibfabric", *map(str, args)]
        return subprocess.run(line, capture_output=True, text=True, timeout=120)

    return run


@pytest.fixture
def ibsim(demo):
    """ibsim, serving the demo fabric to programs on node01. It has no subnet manager at first."""
    with Ibsim(demo.to_topology()) as ibsim:
        yield ibsim


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_page(browser):
    """Opens a file in the browser."""
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(watched_page(browser, *args, **options))


@pytest.fixture
def report(command, open_page, tmp_path):
    """Runs `ibfabric report` with some flags, and opens what it wrote."""

    def run(*flags, at="", **options):
        path = tmp_path / f"report{len(list(tmp_path.glob('*.html')))}.html"
        done = command("report", path, *flags)
        assert done.returncode in (0, 1, 3), done.stderr
        page = open_page(path, at, **options)
        page.get_by_role("searchbox").wait_for()
        return page

    return run
