"""A job's view, keys and known faults."""

import os
import pickle

import pytest
from ibsim import ROOT

import ibfabric

CASES = ROOT / "ibfabric/tests/command/cases"


@pytest.fixture
def demo():
    with ibfabric.Scanner(sim="demo") as scanner:
        yield scanner


def test_a_check_of_some_hosts_says_whom_to_drain(demo):
    report = demo.check(hosts=["node03", "node04"])
    assert [(it.code, it.hosts) for it in report.findings] == [("errors-rising", ("node04",))]
    assert pickle.loads(pickle.dumps(report)).drain == report.drain == "node04"
    healthy = demo.survey().check(hosts="node[01-03]")
    assert (healthy.has_faults, healthy.drain) == (False, None)


def test_known_faults_are_written_read_and_kept_in_a_pickle(demo, tmp_path):
    path = tmp_path / "known"
    fabric = demo.survey()
    first = fabric.check()
    first.save_known(path)
    assert first.findings[0].key in path.read_text()

    report = fabric.check(known=path)
    path.write_text("nonsense\n")
    for each in (report, pickle.loads(pickle.dumps(report))):
        assert not each.has_faults
        assert [it.known for it in each.findings] == [True, True, True, False, False]
    with pytest.raises(ibfabric.FormatError, match="known:1: "):
        fabric.check(known=path)


def test_the_counters_of_a_job(demo):
    fabric = demo.discover()
    with pytest.warns(ibfabric.IncompleteWarning, match="node99"):
        sweep = demo.counters(fabric, hosts="node[03-04,99]")
    assert (len(sweep), [str(it.port) for it in sweep.errors()]) == (4, ["leaf1 port 4"])
    assert len(demo.rates(fabric, hosts="node01,node20")) == 20
    with pytest.raises(ibfabric.InvalidError, match="not both"):
        demo.counters(fabric, "leaf1", hosts="node01")


def test_hosts_are_traced_a_rail_at_a_time():
    with ibfabric.Scanner(sim=CASES / "rails.topo") as scanner:
        traces = scanner.trace_rails("gpu001", "gpu033")
    assert [it.destination.node.name for it in traces] == [f"gpu033 mlx5_{n}" for n in range(4)]


def test_errors_that_only_the_16_bit_counter_shows():
    sweep = ibfabric.load(CASES / "symbol-errors-16-bit-only.json.gz").sweeps[-1]
    assert [(it.counter, it.value) for it in sweep.errors()] == [("SymbolErrorCounter", 44375)]
    assert all(it.impossible == () for it in sweep)


def test_known_faults_can_come_from_a_pipe(demo, tmp_path):
    fabric = demo.survey()
    fabric.check().save_known(tmp_path / "known")
    reader, writer = os.pipe()
    os.write(writer, (tmp_path / "known").read_bytes())
    os.close(writer)
    report = fabric.check(known=f"/dev/fd/{reader}")
    os.close(reader)
    assert [it.known for it in report.findings] == [True, True, True, False, False]


def test_an_endless_file_of_known_faults_is_refused(demo):
    with pytest.raises(ibfabric.FormatError, match=r"/dev/zero: .*32 MiB"):
        demo.check(known="/dev/zero")
