"""The report's views, in Chromium."""

import json
import re

import pytest
from browser import box, column, search, title
from ibsim import ROOT
from playwright.sync_api import expect

import ibfabric

CASES = ROOT / "ibfabric/tests/command/cases"
DEMO = ("--sim", "demo")
MISCABLED = ("--load", CASES / "rails-miscabled.topo")
LEAF1 = "0x0002c90300100000"
HOSTILE = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(2)>",
    "</pre></title><b id=x>&amp;`a`'",
    "\u202egnp.exe",
]


def test_the_first_screen_has_the_verdict_the_findings_and_what_was_not_checked(report):
    page = report(*DEMO)
    for text in [
        "1 error and 2 warnings",
        re.compile(r"Simulated at 20\d\d-.* on node01"),
        "A tree of 2 tiers: 3 switches and 36 named hosts.",
        "errors-rising",
        "link-degraded",
        "counter-saturated",
        "routes: not collected (--routes)",
    ]:
        expect(page.get_by_text(text)).to_be_in_viewport()
    levels = page.locator(".finding .kind b").all_text_contents()
    assert levels == ["error", "warning", "warning", "info", "info"]


def test_a_finding_leads_to_the_map_to_the_switch_to_the_port_and_back_again(report):
    page = report(*DEMO)
    page.get_by_role("link", name="Show on the map").first.click()
    expect(page.locator(".box.chosen .label")).to_have_text(["leaf1", "node04"])
    expect(page.locator(".line.halo")).to_have_count(1)

    box(page, "leaf1").click()
    row = page.locator("tr.chosen")
    for text in ["port 4", "node04 mlx5_0 port 1", "4xHDR", "SymbolErrorCounter\xa037 (+2)"]:
        expect(row).to_contain_text(text)

    row.get_by_role("link", name="port 4").click()
    counter = page.get_by_role("row", name="SymbolErrorCounter")
    expect(counter.get_by_role("cell")).to_have_text(["37 (+2)", "0"])
    assert page.url.endswith(f"#port/{LEAF1}/4")
    page.reload()
    expect(title(page)).to_have_text("leaf1 port 4")

    for earlier in ["leaf1", "Map: Whole fabric", "×1 error and 2 warnings"]:  # noqa: RUF001
        page.go_back()
        expect(title(page)).to_have_text(earlier)
    page.go_forward()
    expect(page.locator(".box.chosen")).to_have_count(2)


def test_back_returns_to_where_a_table_was_scrolled(report):
    page = report(*DEMO, at="#links")
    link = page.get_by_role("link", name="node36 mlx5_0 port 1")
    expect(link).not_to_be_in_viewport()
    link.click()
    expect(title(page)).to_be_in_viewport()
    page.go_back()
    expect(link).to_be_in_viewport()


def test_search_finds_by_host_switch_guid_lid_and_serial(report):
    page = report(*DEMO, "--physical")
    for query, names in [
        ("NODE07", ["node07"]),
        ("leaf", ["leaf1", "leaf2"]),
        ("leaf1 port 2", ["leaf1 port 2"]),
        (LEAF1, ["leaf1"]),
        (f"S-{LEAF1[2:]}", ["leaf1"]),
        ("0002:c903:0010:0000", ["leaf1"]),
        ("0x2c90300100601", ["node04 mlx5_0 port 1"]),
        ("lid 7", ["node04 mlx5_0 port 1"]),
        ("0x7", ["node04 mlx5_0 port 1"]),
        ("ex000004", ["leaf1 port 4", "node04 mlx5_0 port 1"]),
    ]:
        search(page, query)
        assert column(page, "Name") == names, query
    search(page, "7")
    assert column(page, "Found by")[0] == "LID 7"
    search(page, "a&b=#?%")
    expect(title(page)).to_have_text("0 results for “a&b=#?%”")

    search(page, "node29")
    page.get_by_role("link", name="Show on the map").click()
    expect(page.locator(".box.chosen .label")).to_have_text("node29")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("node29")


def test_tables_sort_by_a_column_either_way(report):
    page = report(*DEMO, at="#links")
    assert len(column(page, "Port")) == 44
    rate = page.get_by_role("columnheader", name="Rate")
    rate.get_by_role("link").click()
    expect(rate).to_have_attribute("aria-sort", "ascending")
    assert column(page, "Rate")[:2] == ["1xHDR", "4xHDR"]
    rate.get_by_role("link").click()
    expect(rate).to_have_attribute("aria-sort", "descending")
    assert column(page, "Rate")[-1] == "1xHDR"

    page.goto(page.url.partition("#")[0] + "#switches?sort=errors&order=descending")
    expect(title(page)).to_have_text("3 switches")
    assert column(page, "Name") == ["leaf2", "leaf1", "spine1"]
    page.get_by_role("link", name="Hosts").click()
    expect(title(page)).to_have_text("36 hosts")
    assert column(page, "Name")[:3] == ["node04", "node29", "node01"]


def test_a_long_table_has_pages(report):
    page = report(*MISCABLED, at="#links")
    first = column(page, "Port")
    page.get_by_role("link", name="Next").last.click()
    expect(page.get_by_text("Rows 257 to 319 of 319").first).to_be_in_viewport()
    expect(page.locator(":focus")).to_be_in_viewport()
    assert len({*first, *column(page, "Port")}) == 319


@pytest.mark.parametrize(
    ("choice", "style", "link"),
    [
        ("Findings", "error", "leaf1 port 4"),
        ("Rate", "rate-1", "leaf2 port 11"),
        ("Errors", "heat-4", "leaf1 port 4"),
        ("Traffic", "heat-4", "leaf1 port 7"),
        ("Route load", "heat-4", "4 links, such as"),
    ],
)
def test_links_are_coloured_by(report, choice, style, link):
    page = report(*DEMO, "--routes", at="#map")
    page.get_by_role("link", name=choice, exact=True).click()
    expect(page.locator(f".canvas .line.{style} title").first).to_contain_text(link)
    expect(page.locator(".canvas .line:not(." + style + ")").first).to_be_attached()
    # Whatever the colours show, each fault keeps its sign.
    expect(page.locator(".flag").get_by_role("img", name="error")).to_have_count(1)
    expect(box(page, "node29").get_by_role("img", name="warning")).to_be_visible()


def test_a_colouring_without_data_is_not_offered(report):
    page = report(*MISCABLED, at="#map?color=traffic")
    expect(page.locator(".choices a[aria-current]")).to_have_text("Findings")
    expect(page.get_by_text("Errors (no counters)")).to_be_visible()


def test_what_a_job_does_not_use_is_shown_as_not_checked(report):
    page = report(*DEMO, "-w", "node[01-03]")
    expect(title(page)).to_contain_text("No fault found for a job on 3 hosts")
    expect(page.locator(".coverage")).to_contain_text("the rest of the fabric")
    checked = ["leaf1", "node01", "node02", "node03"]
    expect(page.locator(".box:not(.unchecked) .label")).to_have_text(checked)
    expect(page.locator(".canvas .line.plain")).to_have_count(3)
    page.get_by_role("link", name="Hosts", exact=True).click()
    assert column(page, "Fault")[2:4] == ["", "not checked"]
    assert column(page, "Errors")[2:4] == ["0", "not read"]


def test_ignored_and_known_faults_do_not_pass_for_none(report, command, tmp_path):
    page = report(*DEMO, "--ignore", "errors-rising,link-degraded,counter-saturated,errors-old")
    expect(page.locator(".verdict.unread")).to_contain_text("with 4 codes ignored")
    command("check", *DEMO, "--write-known", tmp_path / "known")
    page = report(*DEMO, "--known", tmp_path / "known")
    expect(title(page)).to_contain_text("No new fault found")
    expect(box(page, "node04").get_by_role("img", name="known")).to_be_visible()


def test_counters_that_did_not_answer_get_a_sign_and_saturated_ones_are_a_lower_bound(report):
    page = report("--load", CASES / "unread-before.json.gz", at="#hosts")
    first = page.locator("tbody tr").first
    expect(first).to_contain_text("node00009")
    expect(first.get_by_role("img", name="not read")).to_be_visible()
    assert column(page, "Errors")[0] == "not read"
    assert "at least 65,535" in column(report(*DEMO, at="#links"), "Errors")


def test_without_one_table_route_loads_are_lower_bounds(report, command, tmp_path):
    snapshot = json.loads(command("snapshot", "-", *DEMO, "--routes").stdout)
    del snapshot["forwarding"][0]
    (tmp_path / "partial.json").write_text(json.dumps(snapshot))
    page = report("--load", tmp_path / "partial.json", at="#map?color=routes")
    expect(box(page, "leaf1")).to_be_visible()
    expect(page.locator(".legend")).to_contain_text("loads may be higher")
    box(page, "leaf1").click()
    expect(page.get_by_text("not read in full")).to_be_visible()
    assert all(routes.startswith("at least") for routes in column(page, "Routes"))


def test_a_group_is_one_box_until_it_is_opened(report):
    page = report(*MISCABLED, at="#map")
    expect(box(page, "gpu010")).to_have_count(0)
    expect(box(page, "Group 1")).to_contain_text("32 hosts")
    box(page, "Group 1").click()
    expect(box(page, "gpu010").get_by_role("img", name="warning")).to_be_visible()
    page.get_by_role("link", name="Whole fabric").click()
    page.get_by_role("link", name="Rail 2", exact=True).click()
    expect(page.locator(".box:not(.outside) .label")).to_have_text(["leaf-su1-r1", "leaf-su2-r1"])


def test_a_baseline_gives_the_changes(report):
    page = report(*MISCABLED, "--baseline", CASES / "rails.topo")
    page.get_by_role("link", name="5 changes since the baseline").click()
    assert column(page, "Kind") == ["missing", *3 * ["swapped"], "cable-lost"]
    page.get_by_role("link", name="spine4 port 16").click()
    expect(title(page)).to_have_text("spine4 port 16")


def test_a_plan_gives_a_work_list_that_prints_in_black_on_white_without_the_controls(report):
    plan = ("--plan", CASES / "rails-plan.csv")
    page = report(*MISCABLED, *plan, at="#work", color_scheme="dark")
    expect(page.get_by_role("checkbox")).to_have_count(5)
    expect(page.locator("tbody tr").first).to_contain_text("leaf-su1-r0 ports 3 and 4")
    page.get_by_role("checkbox").first.check()
    page.get_by_role("link", name="spine4 port 16").click()
    expect(title(page)).to_have_text("spine4 port 16")
    page.go_back()
    expect(page.get_by_role("checkbox").first).to_be_checked()

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})  # A4, less its margins.
    expect(page.locator("header")).to_be_hidden()
    expect(page.get_by_role("button", name="Print")).to_be_hidden()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    table = page.locator("table").bounding_box()
    assert table["x"] + table["width"] <= 700


def test_a_gap_is_on_the_first_screen_and_on_its_port(report, demo, tmp_path):
    path = tmp_path / "gap.topo"
    path.write_text(demo.to_topology() + f'# Gap: "S-{LEAF1[2:]}"[19] NodeInfo timeout 0,1,19\n')
    page = report("--load", path)
    expect(title(page)).to_contain_text("the check is incomplete")
    page.locator(".coverage").get_by_role("link", name="behind leaf1 port 19").click()
    expect(page.get_by_role("row", name="Peer")).to_contain_text("not seen")


def test_hostile_names_stay_text_in_every_view(report, edited, demo, tmp_path):
    baseline, plan = tmp_path / "old.topo", tmp_path / "plan.csv"
    baseline.write_text(demo.to_topology())
    plan.write_text("src,src_port,dst,dst_port\nnode01,1,leaf1,2\n")
    names = ["node29 mlx5_0", "leaf2", "node01 mlx5_0", "spine1"]
    path = edited(*zip(names, HOSTILE))
    page = report("--load", path, "--baseline", baseline, "--plan", plan)
    expect(page.locator(".finding h3").filter(has_text=HOSTILE[0]).first).to_be_visible()

    base = page.url
    for view in ["map", "hosts", "switches", "links", "changes", "work", "search?q=<"]:
        page.goto(f"{base}#{view}")
        expect(page.locator("h1:focus")).to_be_visible()
        text = page.locator("main").text_content()
        assert "<" in text, view
        assert "\u202e" not in text
        expect(page.locator("main :is(script, img, #x)")).to_have_count(0)
    search(page, HOSTILE[1])
    page.get_by_role("link", name=HOSTILE[1]).click()
    expect(title(page)).to_have_text(HOSTILE[1])
    assert page.title() == f"InfiniBand report: {HOSTILE[1]}"


def test_without_scripts_it_shows_the_text_of_check(command, edited, open_page, tmp_path):
    path = edited(("node29 mlx5_0", HOSTILE[2]))
    command("report", tmp_path / "page.html", "--load", path)
    page = open_page(tmp_path / "page.html", java_script_enabled=False)
    assert page.locator("pre").text_content() == command("check", "--load", path).stdout.rstrip()


def test_an_address_from_another_report_says_so(report):
    page = report(*DEMO)
    for address in ["switch/0x1", f"port/{LEAF1}/99", "map/99", "map/length", "work", "toString"]:
        page.goto(f"{page.url.partition('#')[0]}#{address}")
        page.reload()
        expect(title(page)).to_have_text("Not in this report")


def test_the_keyboard_does_it_all(report):
    page = report(*DEMO)
    focused = page.locator(":focus")

    def tab_to(text):
        for _ in range(60):
            page.keyboard.press("Tab")
            if text in focused.text_content():
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {text}")

    tab_to("Show on the map")
    expect(focused).to_have_text("Map: Whole fabric")
    tab_to("Rate")
    expect(focused).to_have_attribute("aria-current", "true")
    tab_to("leaf1")
    expect(focused).to_have_text("leaf1")
    expect(title(page)).to_have_text("leaf1")
    page.keyboard.type("/node07\n")
    expect(focused).to_have_text("1 result for “node07”")


def test_it_follows_the_dark_setting_and_fits_a_narrow_window(report):
    narrow = {"width": 360, "height": 700}
    page = report(*DEMO, "--physical", color_scheme="dark", viewport=narrow)
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 22, 28)")
    base = page.url
    for view in ["links", "summary", f"switch/{LEAF1}", f"port/{LEAF1}/4", "map?finding=2"]:
        page.goto(f"{base}#{view}")
        expect(page.locator("h1:focus")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, view
    assert 0 < box(page, "leaf2").bounding_box()["x"] < 360


def test_python_gives_the_same_page_and_a_notebook_shows_it_inline(command, open_page, tmp_path):
    source = CASES / "rails-miscabled.topo"
    report = ibfabric.load(source).check(plan=CASES / "rails-plan.csv")
    report.save_html(tmp_path / "saved.html")
    printed = command("report", "-", "--load", source, "--plan", CASES / "rails-plan.csv").stdout
    assert report.to_html() == (tmp_path / "saved.html").read_text() == printed

    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<meta charset=utf-8><h1>Notes</h1>{report.to_html()._repr_html_()}")
    page = open_page(notebook)
    frame = page.frame_locator("iframe")
    frame.get_by_role("link", name="Work list").click()
    expect(title(frame)).to_have_text("Cabling work list")
    search(frame, "gpu010")
    page.evaluate("history.back()")
    expect(title(frame)).to_have_text("Cabling work list")
    expect(title(page)).to_have_text("Notes")
    assert page.url == notebook.as_uri()
