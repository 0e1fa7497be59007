import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import ibfabric
from ibfabric import mad


def test_a_query_goes_by_lid_or_by_route(scanner, demo):
    assert scanner.query(mad.NodeDescription, "0,1,21").text == "spine1"
    assert scanner.query(mad.NodeInfo, demo["node07"].lid).node_guid == demo["node07"].guid
    assert scanner.query(mad.PortCounters, demo["leaf1"].lid, 4).symbol_errors == 35
    with pytest.raises(ibfabric.InvalidError, match="needs a LID"):
        scanner.query(mad.PortCounters, "0,1", 4)
    with pytest.raises(ibfabric.InvalidError, match="route"):
        scanner.query(mad.NodeInfo, "leaf1")
    with pytest.raises(TypeError, match="NodeRecord"):
        scanner.query(mad.NodeRecord, 1)


@pytest.mark.parametrize(
    "options",
    [
        {"timeout": float("nan")},
        {"timeout": -1},
        {"attempts": 0},
        {"smp_window": 129},
        {"sl": 16},
        {"m_key": "secret"},
        {"device": "mlx5_0"},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))) as caught:
        ibfabric.Scanner(sim="demo", **options)
    assert "secret" not in str(caught.value)


def test_a_wrong_type_is_named(scanner):
    with pytest.raises(TypeError, match="sl must be an integer"):
        ibfabric.Scanner(sim="demo", sl=1.5)
    with pytest.raises(TypeError, match="attribute must be a class"):
        scanner.query("PortInfo", 1)
    with pytest.raises(TypeError, match="load"):
        ibfabric.Fabric("monday.json")


def test_a_hop_limit_is_no_gap(scanner):
    fabric = scanner.discover(max_hops=1)
    assert (fabric.complete, len(fabric.switches)) == (True, 1)


def test_a_fabric_can_be_simulated(demo):
    assert list(ibfabric.discover(sim=demo).links) == list(demo.links)


def test_a_closed_scanner_says_so(scanner):
    scanner.close()
    assert repr(scanner).endswith("port 1, simulated, closed>")
    with pytest.raises(ValueError, match="closed"):
        scanner.discover()


def test_threads_take_turns(scanner):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: len(scanner.discover().links), range(16))) == {44}


def test_progress_is_reported_on_the_callers_thread():
    steps = []
    ibfabric.discover(sim="demo", progress=lambda *it: steps.append((threading.get_ident(), *it)))
    assert steps[-1] == (threading.get_ident(), "nodes found", 39, None)


def test_the_package_works_where_libibumad_does_not(tmp_path):
    (tmp_path / "libibumad.so.3").touch()
    code = "import ibfabric; print(ibfabric.discover(sim='demo')); ibfabric.discover()"
    env = os.environ | {"LD_LIBRARY_PATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert done.stdout == "3 switches, 36 CAs, 44 cables\n"
    assert "ibfabric.PortError: cannot load libibumad" in done.stderr


def test_the_command_has_its_exit_statuses(command):
    assert command("--version").stdout == f"ibfabric {ibfabric.__version__}\n"
    assert [command(it, "--sim", "demo").returncode for it in ["nodes", "errors", "x"]] == [0, 1, 2]


def test_the_command_stops_at_ctrl_c_without_a_traceback():
    line = [sys.executable, "-m", "ibfabric", "counters", "--sim=demo", "-i1", "-c4000000000"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 130
    assert b"Traceback" not in errors


def test_a_node_or_a_port_stands_for_itself(scanner, demo):
    host, leaf = demo["node07"], demo["leaf1"]
    assert scanner.why(host).climbs[0].port.node.name == "node07 mlx5_0"
    assert scanner.ping(host.ports[1], count=1).host == "node07"
    assert [hop.entry.node.name for hop in scanner.trace(host, leaf).hops] == ["leaf1"]
    assert len(scanner.counters(demo, leaf)) == sum(1 for it in leaf.ports.values() if it.peer)
    assert [str(it.port) for it in scanner.counters(demo, leaf.ports[4])] == ["leaf1 port 4"]
    with pytest.raises(ibfabric.InvalidError, match="leaf1 port 4 is not port 5"):
        scanner.counters(demo, leaf.ports[4], 5)
    with pytest.raises(TypeError, match="expected a name"):
        scanner.why(demo.links[0])


def test_a_simulation_names_the_nodes_that_it_cannot_reach(demo, tmp_path):
    path = tmp_path / "island.topo"
    path.write_text(demo.to_topology() + '\nSwitch 8 "S-0000000000000099" # "island"\n')
    with pytest.warns(ibfabric.FabricWarning, match="left out\n  island"):
        assert len(ibfabric.discover(sim=path).nodes) == len(demo.nodes)
