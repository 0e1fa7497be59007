import json
import pickle

import polars as pl
import pyarrow as pa
import pytest

import ibfabric


@pytest.fixture
def routed(scanner):
    return scanner.survey(routes=True)


def changed(fabric, path, change):
    """A fabric whose snapshot's tables were changed."""
    snapshot = json.loads(fabric.to_json())
    change(snapshot["forwarding"])
    path.write_text(json.dumps(snapshot))
    return ibfabric.load(path)


def test_the_entries_are_those_that_the_command_prints(routed, command):
    printed = json.loads(command("routes", "--sim", "demo", "--dump", "--json").stdout)["tables"]
    expected = {
        (table["switch"]["guid"], route["lid"], route["port"])
        for table in printed
        for route in table["routes"]
    }
    assert (
        set(pl.DataFrame(routed.forwarding).select("node_guid", "lid", "port").rows()) == expected
    )
    assert len(routed.forwarding) == 3 * 39

    entry = routed.forwarding[routed["node07"].lid - 1]
    assert (entry.node, entry.port, entry.unread) == (routed["leaf1"], 7, None)


def test_a_fabric_without_tables_has_no_entries_and_no_verdict(demo):
    assert len(demo.forwarding) == 0
    for ask in [
        demo.routes,
        lambda: demo.routes_through("leaf1", 21),
        lambda: demo.trace("node01", "node20"),
        lambda: demo.why("node01"),
    ]:
        with pytest.raises(ibfabric.InvalidError, match="no forwarding tables"):
            ask()


def test_loads_add_up_and_agree_with_the_routes_through_a_cable(scanner):
    routes = scanner.routes()
    assert (routes.complete, routes.has_faults, len(routes.findings)) == (True, False, 0)
    assert "from each Active host to every LID" in str(routes)

    loads = pl.DataFrame(routes.loads)
    assert len(loads) == 2 * len(routes.fabric.links)
    assert loads.filter(node="leaf1", peer_node="spine1")["routes"].sum() == 18 * 18

    uplink = routes.fabric["leaf1"].ports[21]
    (load,) = [load for load in routes.loads if load.port == uplink]
    through = routes.fabric.routes_through(uplink)
    assert through == routes.fabric.routes_through("leaf1", 21)
    up, down = through.flows
    assert (up.exit, down.exit, through.complete) == (uplink, uplink.peer, True)
    assert (up.routes, len(up.destinations)) == (load.routes, load.destinations)
    with pytest.raises(ibfabric.InvalidError, match="needs a port number"):
        routes.fabric.routes_through("leaf1")


def test_a_wrong_table_is_found_in_a_saved_fabric(routed, tmp_path):
    def use_one_table_twice(tables):
        tables[1]["ports"] = tables[0]["ports"]

    broken = changed(routed, tmp_path / "broken.json", use_one_table_twice)
    assert {it.code for it in broken.routes().findings if it.severity == "error"} == {
        "route-broken"
    }
    assert "route-broken" in {it.code for it in broken.check().findings}
    assert broken.trace("node01", "node20").cause == "loop"
    assert broken.why("node01", "node20").climbs[0].broken.layer == "route"
    assert [change.code for change in broken.diff(routed).changes] == ["routes-moved"]


def test_what_was_not_read_is_told_from_no_route_and_warned_of(routed, tmp_path):
    def add_gap(tables):
        tables[0]["gaps"] = [{"first": 0, "last": 39, "unread": "timeout"}]

    unread = changed(routed, tmp_path / "unread.json", add_gap)
    assert (unread.forwarding[0].port, unread.forwarding[0].unread) == (None, "timeout")
    with pytest.warns(ibfabric.IncompleteWarning, match="routes are not all known"):
        routes = ibfabric.Scanner(sim=unread).routes()
    assert (routes.complete, routes.has_faults) == (False, False)


def test_a_saved_fabric_traces_as_the_live_one_does(scanner, routed):
    live, saved = scanner.trace("node01", "node20"), routed.trace("node01", "node20")
    assert [hop.exit for hop in saved.hops] == [hop.exit for hop in live.hops]
    assert saved.fabric is routed
    assert routed.trace_rails("node01", "node20")[0].hops == saved.hops


def test_a_check_reads_the_routes_only_if_asked(scanner):
    assert "routes" not in [stage.code for stage in scanner.check().stages]
    assert scanner.check(routes=True).stages[-1].code == "routes"


def test_all_of_it_pickles(scanner):
    routes = scanner.routes()
    through = routes.fabric.routes_through("leaf1", 21)
    for table in [routes.loads, routes.fabric.forwarding]:
        assert pa.table(pickle.loads(pickle.dumps(table))) == pa.table(table)
    for result in [routes, through, scanner.check(routes=True)]:
        assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_many_entries_come_in_several_batches(edited):
    high_lid = edited(("lid 23 ", "lid 49000 "))
    with ibfabric.Scanner(sim=high_lid) as scanner:
        entries = scanner.routes().fabric.forwarding
    table = pa.table(entries[::-1])
    assert len(table.to_batches()) > 1
    assert table["lid"].to_pylist() == list(range(49000, 0, -1)) * 3
    assert table["port"].null_count == 3 * (49000 - 39)
