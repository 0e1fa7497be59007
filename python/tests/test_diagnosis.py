import dataclasses
import json
import pickle
import re
import typing

import polars as pl
import pytest

import ibfabric


@pytest.fixture
def snapshot(scanner, tmp_path):
    scanner.survey().save(tmp_path / "demo.json")
    return tmp_path / "demo.json"


def test_a_report_is_the_commands(snapshot, command):
    report = ibfabric.load(snapshot).check()
    assert str(report) == command("check", "--load", snapshot).stdout
    printed = json.loads(command("check", "--load", snapshot, "--json").stdout)
    assert pl.DataFrame(report.stages).to_dicts() == printed["stages"]
    for finding in printed["findings"]:
        keys = "node", "node_guid", "port"
        finding["ports"] = [{key: port[key] for key in keys} for port in finding["ports"]]
        assert finding.pop("until") is None
    assert pl.DataFrame(report.findings).to_dicts() == printed["findings"]
    assert (report.has_faults, report.complete) == (True, True)


def test_a_finding_leads_to_its_cable(scanner):
    report = scanner.check()
    worst = report.findings[0]
    assert (worst.severity, worst.code, worst.hosts) == ("error", "errors-rising", ("node04",))
    assert worst.ports[0].link == report.fabric["node04"].ports[1].link
    rows = pl.DataFrame(report.findings[:1]).explode("ports").unnest("ports")
    assert rows["node", "port"].rows() == [("leaf1", 4), ("node04 mlx5_0", 1)]


def test_a_check_takes_its_options(scanner, edited):
    def codes(**options):
        return {finding.code for finding in scanner.check(**options).findings}

    assert codes() - codes(ignore="link-degraded") == {"link-degraded"}
    assert codes(baseline=edited(("node07", "login"))) - codes() == {"changed"}
    with pytest.raises(ibfabric.InvalidError, match="The codes are unresponsive"):
        codes(ignore=["slow"])


def test_what_was_not_collected_is_skipped_and_not_passed(demo):
    stages = {stage.name: stage.status for stage in demo.check().stages}
    assert (stages["link rates"], stages["new errors"]) == ("ran", "skipped")
    assert demo.managers is None


def test_pictures_are_coloured_as_the_commands_are(snapshot, command, edited):
    fabric = ibfabric.load(snapshot)
    earlier, later = fabric.sweeps
    draw = ["discover", "--svg", "--color-by"]
    for name, by in [("findings", fabric.check()), ("load", later.rates(earlier))]:
        assert fabric.draw(by) == command(*draw, name, "--load", snapshot).stdout != fabric.draw()
    assert "80%: leaf1 port 7" in command(*draw, "load", "--sim", "demo").stdout
    assert "needs two sweeps" in command(*draw, "load", "--load", edited()).stderr
    with pytest.raises(TypeError, match="Sweep"):
        fabric.draw(fabric.sweeps[0])


def test_a_change_has_the_objects_of_both_fabrics(demo, edited):
    new = ibfabric.load(edited(("node07", "login")))
    diff = new.diff(demo)
    (change,) = diff.changes
    assert diff
    assert str(diff) == f"{change}\n" == "node07 mlx5_0 is renamed to login mlx5_0\n"
    assert change.old_nodes[0].ports[1] == demo["node07"].ports[1]
    assert change.new_nodes[0].ports[1] == new["login"].ports[1]
    (row,) = pl.DataFrame(diff.changes).to_dicts()
    assert row["new_nodes"] == [{"node": "login mlx5_0", "node_guid": new["login"].guid}]
    assert not demo.diff(demo)


def test_a_diff_tells_unseen_from_missing(scanner, demo):
    near = scanner.discover(max_hops=2)
    lost, found = near.diff(demo), demo.diff(near)
    assert not lost
    assert demo["leaf2"] in lost.unseen[0].old_nodes
    assert demo["leaf2"] in found.unseen[0].new_nodes


def test_a_diff_compares_counters_unless_told_not_to(scanner):
    old, new = scanner.survey(), scanner.survey(interval=60)
    assert [change.code for change in new.diff(old).changes] == ["errors-grew"]
    assert not new.diff(old, counters=False)


def test_why_stops_at_the_broken_layer(scanner, command):
    diagnosis = scanner.why("node04", "node20")
    printed = command("why", "node04", "node20", "--sim", "demo").stdout
    # Each run says when it was made.
    time = re.compile(r"Simulated at \S+")
    assert time.split(str(diagnosis)) == time.split(printed)
    (climb,) = diagnosis.climbs
    assert diagnosis.has_faults
    assert (climb.broken.layer, climb.peer.node.host_name) == ("errors", "node20")
    (climb,) = scanner.why("node02").climbs
    assert climb.broken is None
    assert 190 < climb.best_gbps < 200


def test_a_trace_has_each_hops_errors(scanner, demo, command):
    trace = scanner.trace(demo["node20"].lid, "node04")
    assert str(trace) == command("trace", "node20", "node04", "--sim", "demo").stdout
    last = trace.hops[-1]
    assert (last.exit.peer, last.entry, trace.broken) == (last.entry, trace.destination, None)
    assert (last.exit_errors, last.entry_errors) == ({"SymbolErrorCounter": 35}, {})


def test_a_walk_answers_as_a_discovery_does_and_clears_nothing(scanner, demo):
    (walked,) = scanner.walk_route(demo["node20"].lid, "node04 mlx5_0")
    assert str(walked) == str(scanner.trace("node20", "node04"))
    assert len(walked.fabric.nodes) == 6
    assert str(pickle.loads(pickle.dumps(walked))) == str(walked)
    assert scanner.master().port.guid == scanner.managers()[0].port.guid

    part = scanner.walk_to("leaf1", 4)
    assert [node.name for node in part.nodes] == ["leaf1", "node01 mlx5_0", "node04 mlx5_0"]
    sweep = scanner.counters(part, "leaf1", 4)
    assert len(sweep) == 1
    with pytest.raises(ibfabric.InvalidError, match="nothing was cleared"):
        scanner.clear_counters(sweep)


def test_a_check_finds_the_same_without_the_traffic_counters(scanner):
    lean, whole = scanner.check(traffic=False), scanner.check()
    assert [it.code for it in lean.findings] == [it.code for it in whole.findings]


def test_stat_and_managers_are_the_commands(scanner, command):
    stat = ibfabric.stat(sim="demo")
    assert str(stat) == command("stat", "--explain", "--sim", "demo").stdout
    assert stat.ports == (scanner.local_port,) == (stat.explanations[0].port,)
    assert f"{scanner.managers()[0]}\n" == command("sm", "--sim", "demo").stdout


def test_annotations_can_be_evaluated_as_dataframe_libraries_do():
    classes = [getattr(ibfabric, name) for name in ibfabric.__all__]
    for record in filter(dataclasses.is_dataclass, classes):
        assert set(typing.get_type_hints(record)) == {it.name for it in dataclasses.fields(record)}


def test_a_live_diff_reads_counters_if_the_old_fabric_has_them(scanner, demo, snapshot):
    assert scanner.rediscover(demo).sweeps == ()
    scanner.rates(demo, interval=60)
    changes = scanner.rediscover(snapshot).diff(snapshot).changes
    assert [change.code for change in changes] == ["errors-grew"]
