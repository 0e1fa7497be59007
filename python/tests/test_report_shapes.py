"""Whatever a fabric is like, each part of its map can be opened, and its boxes can be read."""

from collections import defaultdict
from itertools import product

import pytest
from browser import box, title
from ibsim import ROOT
from playwright.sync_api import expect
from test_published import published

CASES = ROOT / "ibfabric/tests/command/cases"
# Follows each link to a map, and returns the maps, their devices, and what is wrong with any.
CRAWL = """async () => {
  const [seen, devices, flaws] = [new Set(["#map/0"]), new Set(), []];
  for (const address of seen) {
    const shown = new Promise((done) => addEventListener("hashchange", done, { once: true }));
    location.hash = address;
    await shown;
    const boxes = [...document.querySelectorAll(".box")];
    const areas = boxes.map((box) => box.getBoundingClientRect());
    for (const [index, area] of areas.entries()) {
      const next = areas[index + 1];
      if (area.width < 20) flaws.push(`${address}: ${boxes[index].title} is too narrow`);
      const label = boxes[index].querySelector(".label");
      if (label.scrollHeight > label.clientHeight + 1) flaws.push(`${address}: ${label.innerText}`);
      if (next?.top === area.top && next.left < area.right) flaws.push(`${address}: an overlap`);
    }
    for (const link of document.querySelectorAll("main a")) {
      const target = link.getAttribute("href").split("?")[0];
      if (target.startsWith("#map/")) seen.add(target);
      if (link.matches(".box:not(.group, .outside)")) devices.add(target);
    }
  }
  return { maps: seen.size, devices: devices.size, flaws };
}"""


def crawl(page):
    """Also holds that each device of the tables is drawn somewhere."""
    page.set_viewport_size({"width": 900, "height": 800})
    found = page.evaluate(CRAWL)
    assert found["flaws"] == []
    listed = 0
    for view in ["Hosts", "Switches"]:
        page.get_by_role("navigation").get_by_role("link", name=view).click()
        expect(page.locator("nav a[aria-current=page]")).to_have_text(view)
        words = title(page).text_content().split()
        listed += sum(int(it.replace(",", "")) for it in words if it[0].isdigit())
    assert found["devices"] == listed
    return found["maps"]


@pytest.mark.parametrize(
    "name",
    [
        "aged-but-healthy.json.gz",
        "host-on-spine.topo",
        "ibdiagnet2",
        "localhost-adapters.topo",
        "no-guids.net",
        "plane-missing.topo",
        "ports.txt",
        "rails-miscabled.topo",
        "ring-minhop.json.gz",
        "same-switch-names.topo",
        "unread-after.json.gz",
    ],
)
def test_our_cases(report, name):
    assert crawl(report("--load", CASES / name)) >= 1


def test_duplicate_guids_gaps_and_unread_counters(report):
    assert crawl(report("--load", ROOT / "ibfabric/src/format/snapshot/tests/v1.json")) >= 1


def test_two_hosts_back_to_back(report, tmp_path):
    path = tmp_path / "pair.net"
    path.write_text('Ca 1 "a"\n[1] "b"[1]\n\nCa 1 "b"\n[1] "a"[1]\n')
    page = report("--load", path, at="#map")
    expect(page.locator(".canvas .line")).to_have_count(1)
    page.goto(page.url.partition("#")[0] + "#hosts")
    assert crawl(page) == 1


def three_tiers(pods, half):
    """A fat tree as a netlist, in which the last host's link has one lane."""
    ports = defaultdict(list)

    def cable(a, b, width=2):
        here, there = len(ports[a]) + 1, len(ports[b]) + 1
        ports[a].append(f'[{here}] "{b}"[{there}] w={width}\n')
        ports[b].append(f'[{there}] "{a}"[{here}] w={width}\n')

    for pod, i, j in product(range(pods), range(half), range(half)):
        is_last = (pod, i, j) == (pods - 1, half - 1, half - 1)
        cable(f"leaf{pod}-{i}", f"host{pod}-{i}-{j}", 1 if is_last else 2)
        cable(f"leaf{pod}-{i}", f"spine{pod}-{j}")
        cable(f"spine{pod}-{i}", f"core{i}-{j}")
    kind = {True: "Ca", False: "Switch"}
    return "\n".join(
        f'{kind[name.startswith("host")]} {len(lines)} "{name}"\n{"".join(lines)}'
        for name, lines in ports.items()
    )


def test_in_a_large_tree_a_finding_opens_the_part_that_draws_its_cable(report, tmp_path):
    (tmp_path / "tree.net").write_text(three_tiers(pods=14, half=7))
    page = report("--load", tmp_path / "tree.net")
    expect(page.locator(".box")).to_have_count(1 + 3 * 14)
    expect(page.locator(".box.warning .label")).to_have_text(["Pod 14", "Pod 14"])
    page.get_by_role("link", name="Show on the map").first.click()
    expect(title(page)).to_have_text("Map: Pod 14 / Hosts on leaf13-6")
    expect(page.locator(".box.chosen .label")).to_have_text(["leaf13-6", "host13-6-6"])
    assert crawl(page) == 1 + (1 + 7) + 14 * (1 + 7)


@pytest.mark.parametrize(
    "name", ["topograph-ndr.topo", "ufm-director-putty-hdr.topo", "loginoff-qdr-fdr10.topo"]
)
def test_published_fabrics(report, name):
    assert crawl(report("--load", published(name))) > 5


def test_selene_opens_by_pod_and_rail_down_to_a_leaf_that_lacks_an_uplink(report, tmp_path):
    page = report("--load", published("selene-compute-hdr.topo"))
    assert (tmp_path / "report0.html").stat().st_size < 5_000_000
    page.get_by_role("link", name="Show on the map").first.click()
    for place in ["Map: Pod 1", "Map: Pod 1 / Rail 1"]:
        page.locator(".box.chosen").first.click()
        expect(title(page)).to_have_text(place)
    box(page, "LG01-01").click()
    expect(page.locator("tr.chosen")).to_contain_text("none recorded")
    assert crawl(page) > 50
