import io
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import polars as pl
import pytest

import ibfabric
from ibfabric import _progress


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def results(scanner, fabric):
    """One of each kind of result. Each names the first switch."""
    node, sweep = fabric.switches[0], scanner.counters(fabric)
    tables = [fabric.nodes, fabric.ports, fabric.links, sweep, scanner.rates(fabric)]
    diff = fabric.diff(ibfabric.discover(sim="demo"))
    answers = [diff, diff.changes, diff.changes[0], scanner.trace("node02", "node20")]
    answers += [scanner.why("node02"), fabric.draw(scanner.rates(fabric))]
    return [fabric, fabric.draw(), node, node.ports[1], node.ports[1].link, *tables, *answers]


@pytest.mark.parametrize("name", ["<script>alert(1)</script>", "=1+1", "&lt; $x$ <b>"])
def test_a_description_stays_text(edited, name):
    with ibfabric.Scanner(sim=edited(("leaf1", name))) as scanner:
        fabric = scanner.discover()
        for result in results(scanner, fabric):
            page = Page(result._repr_html_())
            assert name in page.text
            assert "script" not in page.tags
    assert pl.DataFrame(fabric.nodes)["name"][0] == fabric.nodes[0].name == name
    assert name in ElementTree.fromstring(fabric.draw()).itertext()


def test_a_terminal_gets_no_escape(edited):
    with ibfabric.Scanner(sim=edited(("leaf1", "\x1b[2Jleaf1"))) as scanner:
        fabric = scanner.discover()
        assert fabric.switches[0].name == "\x1b[2Jleaf1"
        assert not any("\x1b" in repr(it) + str(it) for it in results(scanner, fabric))


def test_reprs_are_short_for_forty_thousand_hosts(tmp_path):
    with open(tmp_path / "large.topo", "w") as file:
        cables = {}

        def cable(a, b):
            for (node, port), (peer, number) in [(a, b), (b, a)]:
                cables.setdefault(node, []).append(f'[{port}] "{peer}"[{number}]\n')

        for n in range(40_000):
            cable((f"S-{0x10000 + n // 32:016x}", n % 32 + 1), (f"H-{0x20000 + 2 * n:016x}", 1))
        for n in range(1250):
            cable((f"S-{0x1000 + n // 50:016x}", n % 50 + 1), (f"S-{0x10000 + n:016x}", 33))
        for n in range(25):
            cable((f"S-{1:016x}", n + 1), (f"S-{0x1000 + n:016x}", 51))
        for node, lines in cables.items():
            file.writelines(
                [f'{"Switch 64" if node[0] == "S" else "Ca 1"} "{node}"\n', *lines, "\n"]
            )
    fabric = ibfabric.load(tmp_path / "large.topo")
    assert len(fabric.cas) == 40_000
    for result in [fabric, fabric.nodes, fabric.ports, fabric.links, fabric.switches[0]]:
        assert len(result._repr_html_()) < 40_000
        assert len(repr(result)) < 2000


def test_a_picture_can_be_saved(demo, tmp_path):
    demo.draw().save(tmp_path / "demo.svg")
    assert (tmp_path / "demo.svg").read_text() == demo.draw()._repr_svg_()


@pytest.mark.parametrize(("is_terminal", "progress"), [(True, True), (True, False), (False, True)])
def test_progress_shows_on_a_terminal_and_is_then_erased(monkeypatch, is_terminal, progress):
    stderr = io.StringIO()
    stderr.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setattr(_progress, "_QUIET_SECONDS", 0)
    ibfabric.discover(sim="demo", progress=progress)
    if is_terminal and progress:
        assert stderr.getvalue().endswith("\r\x1b[K39 nodes found\r\x1b[K")
    else:
        assert not stderr.getvalue()
