import copy
import pickle
import subprocess
import sys
import textwrap

import pyarrow as pa
import pytest

import ibfabric


def again(value):
    return pickle.loads(pickle.dumps(value))


def elsewhere(value, code):
    """Runs code on `it`, the unpickled value, in a process that has no fabric of its own."""
    prelude = "import gc, pickle, sys, ibfabric, pytest\nit = pickle.load(sys.stdin.buffer)\n"
    line = [sys.executable, "-c", prelude + textwrap.dedent(code)]
    done = subprocess.run(line, input=pickle.dumps(value), capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def chain(tmp_path, switches):
    """A fabric of switches in a row."""
    with open(tmp_path / "chain.topo", "w") as file:
        for n in range(1, switches + 1):
            print(f'Switch 2 "S-{n:016x}"', file=file)
            if n > 1:
                print(f'[1] "S-{n - 1:016x}"[2]', file=file)
            if n < switches:
                print(f'[2] "S-{n + 1:016x}"[1]', file=file)
            print(file=file)
    return ibfabric.load(tmp_path / "chain.topo")


@pytest.mark.parametrize("switches", [10, 3000])
def test_one_object_is_small_whatever_the_fabrics_size(tmp_path, switches):
    node = chain(tmp_path, switches).nodes[5]
    for one in [node, node.ports[1], node.ports[1].link]:
        assert len(pickle.dumps(one)) < 2500


def test_many_objects_carry_their_fabric_once(tmp_path):
    fabric = chain(tmp_path, 3000)
    assert len(pickle.dumps(list(fabric.nodes))) < 3 * len(pickle.dumps(fabric))
    assert len(pickle.dumps(fabric.nodes[0])) < 2500


def test_a_pools_share_of_the_nodes_does_not_carry_the_fabric(tmp_path):
    fabric = chain(tmp_path, 3000)
    assert b"ibfabric-snapshot" in pickle.dumps(fabric)
    assert b"ibfabric-snapshot" not in pickle.dumps(list(fabric.nodes[:750]))


def test_a_finding_and_a_manager_do_not_carry_the_fabric(scanner):
    report = scanner.check()
    for record in [report.findings[0], scanner.managers()[0]]:
        assert len(pickle.dumps(record)) < 5000
        assert (again(record), str(again(record))) == (record, str(record))
    assert again(scanner.why("node04")).fabric.sweeps


def test_a_node_alone_knows_its_ports_and_peers_and_no_more(demo):
    answer = elsewhere(
        demo["leaf1"],
        """
        assert it.ports[20].peer is it.ports[20].link is None
        peer = it.ports[21].peer
        assert peer.peer == it.ports[21] and "spine1" in peer._repr_html_()
        for beyond in ["ports", "neighbors"]:
            with pytest.raises(ibfabric.InvalidError, match="ports of spine1 are not known"):
                getattr(peer.node, beyond)
        links = [port.link for port in it.ports.values()]
        pickle.dump((it, it.ports, it.neighbors, links, peer), sys.stdout.buffer)
        """,
    )
    leaf = demo["leaf1"]
    *near, peer = pickle.loads(answer)
    assert near == [leaf, leaf.ports, leaf.neighbors, [it.link for it in leaf.ports.values()]]
    assert peer.node.neighbors == demo["spine1"].neighbors


def test_a_port_and_a_link_alone_know_both_ends(demo):
    port = demo["node07"].ports[1]
    elsewhere(port, 'assert (str(it.peer), it.link.b) == ("leaf1 port 7", it)')
    elsewhere(port.link, "assert (it.a.peer, it.b.link, len(it.a.node.ports)) == (it.b, it, 24)")


def test_a_peer_can_be_passed_on_without_its_fabric(demo):
    passed_on = elsewhere(demo["node07"], "pickle.dump(it.ports[1].peer, sys.stdout.buffer)")
    elsewhere(passed_on, 'assert str(pickle.loads(it).peer) == "node07 mlx5_0 port 1"')


def test_objects_in_one_pickle_reach_each_other(demo):
    elsewhere(list(demo.switches), "assert it[0].neighbors[0].neighbors == tuple(it[:2])")


@pytest.mark.parametrize("step", [1, -1])
def test_a_node_joins_the_fabric_that_is_pickled_with_it(demo, step):
    code = f"""
        fabric, node = it[::{step}]
        assert node == fabric["node07"] and node in fabric
        del it, fabric
        gc.collect()
        assert node.neighbors[0].neighbors[0].neighbors[1].name == "leaf2"
    """
    elsewhere((demo, demo["node07"])[::step], code)


def test_a_node_joins_its_fabric_where_that_is_alive(demo, scanner, tmp_path):
    assert again(demo["node07"])._fabric is demo
    demo.save(tmp_path / "same.json")
    scanner.discover(max_hops=1).save(tmp_path / "other.json")
    code = f"""
        other = ibfabric.load("{tmp_path}/other.json")
        with pytest.raises(ibfabric.InvalidError):
            it.neighbors[0].neighbors
        same = ibfabric.load("{tmp_path}/same.json")
        assert it.neighbors[0].neighbors == same["leaf1"].neighbors
    """
    elsewhere(demo["node07"], code)
    assert copy.deepcopy(demo["node07"]) == demo["node07"]


def test_every_table_comes_back_whole(scanner, demo, edited):
    sweep, rates = scanner.counters(demo, details=True), scanner.rates(demo)
    report, diff = scanner.check(), ibfabric.load(edited(("node07", "login"))).diff(demo)
    tables = [demo.nodes, demo.links[3:30][::-2], demo.gaps, sweep, sweep[2:5], sweep.unread]
    tables += [sweep.errors({"SymbolErrorCounter": 1}), rates, ibfabric.series(rates.sweeps)]
    tables += [report.findings, report.stages, diff.changes, diff.unseen]
    tables += [scanner.clear_counters(sweep)]
    for table, copied in zip(tables, again(again(tables))):
        assert (type(copied), repr(copied), list(copied)) == (type(table), repr(table), list(table))
        assert pa.table(copied).equals(pa.table(table))
    assert again(sweep).time == sweep.time
    assert demo.draw(again(rates)) == demo.draw(rates)


def test_a_report_comes_back_with_its_rules_and_needs_no_file(scanner, edited, tmp_path):
    (tmp_path / "limits").write_text("SymbolErrorCounter=1000\n")
    baseline = edited(("node07", "login"))
    report = scanner.check(baseline=baseline, ignore="ipoib", thresholds=tmp_path / "limits")
    assert str(report) != str(report.fabric.check())
    (tmp_path / "limits").unlink()
    baseline.unlink()
    code = "print(it, it.has_faults, it.fabric.draw(it), end='')"
    assert elsewhere(report, code).decode() == f"{report} True {report.fabric.draw(report)}"


def test_a_diff_comes_back_with_both_fabrics(scanner):
    old, new = scanner.survey(), scanner.survey(interval=60)
    assert str(again(new.diff(old))) == str(new.diff(old)) != ""
    assert not again(new.diff(old, counters=False))


def test_the_other_results_come_back(scanner):
    results = [scanner.why("node04"), scanner.trace("node01", "node20"), scanner.managers()]
    results += [scanner.ping("node07", count=1), ibfabric.stat(sim="demo")]
    results += [scanner.query(ibfabric.mad.PortInfo, "0,1"), scanner.check().findings[0]]
    assert elsewhere(results, "print(it, end='')").decode() == str(results)


def test_ports_that_were_not_read_come_back(ibsim):
    ibsim.python("""
        import pickle
        with ibfabric.Scanner() as scanner, pytest.warns(ibfabric.IncompleteWarning):
            sweep = scanner.counters(scanner.discover())
            errors = sweep.errors()
        copy, unread, _ = pickle.loads(pickle.dumps((sweep, sweep.unread, errors)))
        assert list(copy.unread) == list(unread) == list(sweep.unread) != []
        assert str(unread[0]) == str(sweep.unread[0]) and not copy.complete
    """)
