"""The notebook, and the manual's Python and links."""

import doctest
import re
import runpy
import sys

import nbformat
import pytest
from ibsim import ROOT
from nbclient import NotebookClient

import ibfabric

BLOCK = re.compile(r"^```(python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in MANUAL if BLOCK.search(page.read_text())]


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_a_heading(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings
            ]


def test_the_manual_names_everything_public():
    manual = ROOT / "docs/python.md"
    assert manual in PAGES
    words = set(re.findall(r"\w+", manual.read_text()))
    names = {*ibfabric.__all__, *dir(ibfabric.Scanner), *dir(ibfabric.Fabric)}
    assert not {name for name in names - words if not name.startswith("_")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run_and_print_what_is_shown(page, ibsim):
    """They run in order, on a port of the demo fabric, beside an earlier `monday.json`."""
    ibsim.start_opensm()
    ibsim.run("ibfabric", "snapshot", "monday.json")
    ibsim.run(sys.executable, __file__, page)


def test_the_packages_own_example_holds():
    failed, attempted = doctest.testmod(ibfabric)
    assert attempted > failed == 0


def test_the_tour_runs(capsys):
    runpy.run_path(ROOT / "python/examples/tour.py")
    assert "errors-rising" in capsys.readouterr().out


def test_the_notebook_finds_the_bad_cable(tmp_path):
    notebook = nbformat.read(ROOT / "python/examples/bad_cable.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [it.get("data", {}) for cell in notebook.cells for it in cell.get("outputs", [])]
    assert any("image/png" in data for data in shown)
    assert any("image/svg+xml" in data for data in shown)
    assert any("<Link leaf1 port 4 <-> node04" in data.get("text/plain", "") for data in shown)


def test_progress_in_a_notebook_leaves_nothing_behind():
    code = """if True:
        import ibfabric
        ibfabric._progress._QUIET_SECONDS = 0
        fabric = ibfabric.discover(sim="demo")"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    (line,) = NotebookClient(notebook, timeout=300).execute().cells[0].outputs
    assert line.data == {"text/plain": ""}


def run_examples(page):
    names, runner = {}, doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    with open(page) as file:
        text = file.read()
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start(2))
        if block[1] == "python":
            exec(compile("\n" * line + block[2], page, "exec"), names)
        else:
            test = doctest.DocTestParser().get_doctest(block[2], names, page, page, line)
            runner.run(test, clear_globs=False)
            names = test.globs
    return runner.failures


if __name__ == "__main__":
    sys.exit(run_examples(sys.argv[1]) > 0)
