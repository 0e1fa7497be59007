import dataclasses
import gc
import json
import pickle

import networkx
import pytest
from ibsim import ROOT

import ibfabric


def test_a_fabric_is_a_graph_of_objects(demo):
    port = demo["node07"].ports[1]
    assert (port.node.name, port.state, port.gbps) == ("node07 mlx5_0", "Active", 200)
    assert port.peer == demo["leaf1"].ports[7]
    assert port.peer.peer == port == port.link.b
    assert demo["leaf1"].ports[20].peer is demo["leaf1"].ports[20].link is None
    assert [node.name for node in demo["spine1"].neighbors] == ["leaf1", "leaf2"]
    assert (len(demo.switches), len(demo.cas), len(demo.links)) == (3, 36, 44)
    assert (demo.complete, demo.simulated, demo.local_port.node) == (True, True, demo["node01"])
    with pytest.raises(dataclasses.FrozenInstanceError):
        port.lid = 1


def test_a_node_is_found_by_name_guid_or_lid(demo):
    node = demo["node07"]
    for key in [node.name, node.guid, int(node.guid, 16), node.lid, str(node.lid)]:
        assert demo[key] == node
        assert key in demo
    assert node in demo
    assert "node99" not in demo
    with pytest.raises(KeyError, match=r'^no node has the name, GUID or LID "node99"$'):
        demo["node99"]


def test_no_node_is_picked_among_several(edited):
    fabric = ibfabric.load(edited(("node08 mlx5_0", "node07 mlx5_1")))
    assert [node.name for node in fabric.find_all("node07")] == ["node07 mlx5_0", "node07 mlx5_1"]
    with pytest.raises(ibfabric.AmbiguousError, match="any of 2 nodes"):
        fabric["node07"]


def test_objects_outlive_their_scanner_and_their_fabric():
    node = ibfabric.discover(sim="demo")["node07"]
    gc.collect()
    assert str(node.ports[1].peer) == "leaf1 port 7"


def test_fabrics_and_their_objects_pickle(scanner, demo, tmp_path):
    (tmp_path / "names").write_text(f'{demo["node07"].guid} "login"\n')
    fabric = ibfabric.discover(sim="demo", node_name_map=tmp_path / "names")
    fabric = fabric.with_sweep(scanner.counters(demo))
    port = fabric["login"].ports[1]
    copy, same_port = pickle.loads(pickle.dumps((fabric, port)))
    assert copy == fabric != demo
    assert hash(copy) == hash(fabric)
    assert list(copy.sweeps[0]) == list(fabric.sweeps[0])
    assert {same_port.peer} == {port.peer}


def test_a_snapshot_keeps_its_names_unless_a_map_has_others(demo, tmp_path):
    (tmp_path / "old").write_text(f'{demo["node07"].guid} "a"\n{demo["node08"].guid} "b"\n')
    (tmp_path / "new").write_text(f'{demo["node07"].guid} "c"\n')
    fabric = ibfabric.discover(sim="demo", node_name_map=tmp_path / "old")
    fabric.save(tmp_path / "monday.json.gz")
    loaded = ibfabric.load(tmp_path / "monday.json.gz", node_name_map=tmp_path / "new")
    assert loaded == fabric
    assert [loaded[key].name for key in ["node07 mlx5_0", "node08 mlx5_0"]] == ["c", "b"]


def test_each_text_is_the_commands(demo, command, tmp_path):
    demo.save(tmp_path / "demo.json")
    discover = ["discover", "--load", tmp_path / "demo.json"]
    assert demo.to_topology() == command(*discover).stdout
    assert demo.to_dot() == command(*discover, "--dot").stdout
    assert demo.to_json() == command(*discover, "--json").stdout
    assert demo.draw() == command(*discover, "--svg").stdout


def test_a_bad_file_gets_the_commands_message(command, edited, tmp_path):
    path = edited(('[7]\t"H-', '[77]\t"H-'))
    with pytest.raises(ibfabric.FormatError, match=r"edited\.topo:\d+") as caught:
        ibfabric.load(path)
    assert command("nodes", "--load", path).stderr == f"ibfabric: {caught.value}\n"
    with pytest.raises(FileNotFoundError, match=r"absent\.json"):
        ibfabric.discover(sim=tmp_path / "absent.json")
    with pytest.raises(FileNotFoundError, match="cannot create a file"):
        ibfabric.discover(sim="demo").save(tmp_path / "absent" / "monday.json")


def test_networkx_keeps_parallel_cables(demo):
    graph = demo.to_networkx()
    assert (len(graph), graph.number_of_edges()) == (39, 44)
    assert graph.number_of_edges(demo["leaf1"], demo["spine1"]) == 4
    assert networkx.shortest_path_length(graph, demo["node01"], demo["node36"]) == 4


def test_duplicate_guids_warn_and_stay_apart(tmp_path):
    lone = ibfabric.discover(sim="demo").to_topology().split("\n\n")
    host = next(block for block in lone if '# "node07 mlx5_0"\n' in block + "\n")
    (tmp_path / "one.topo").write_text(host.split("\n[")[0] + "\n")
    snapshot = json.loads(ibfabric.load(tmp_path / "one.topo").to_json())
    snapshot["nodes"] += [node | {"id": f"{node['id']}-2"} for node in snapshot["nodes"]]
    (tmp_path / "two.json").write_text(json.dumps(snapshot))
    with pytest.warns(ibfabric.FabricWarning, match="2 nodes have the GUID"):
        fabric = ibfabric.load(tmp_path / "two.json")
    assert len(set(fabric.nodes)) == len(fabric.to_networkx()) == 2


def test_a_shortest_path_is_the_ports_by_which_it_leaves(scanner, demo):
    path = demo.shortest_path("node01", demo["node36"])
    assert [port.node.host_name for port in path] == ["node01", "leaf1", "spine1", "leaf2"]
    assert path[-1].peer.node == demo["node36"]
    assert demo.shortest_path(path[0], scanner.discover()["node36"].lid) == path
    assert demo.shortest_path("leaf1", "leaf1") == ()
    with pytest.raises(ibfabric.NotFoundError):
        demo.shortest_path("node01", "node99")


@pytest.mark.parametrize("name", ["later-release.json.gz", "unknown-gap.json.gz"])
def test_a_later_releases_incomplete_file_stays_incomplete(demo, tmp_path, name):
    assert (demo.complete, demo.unknown_gaps) == (True, ())
    path = ROOT / "ibfabric/src/format/snapshot/tests" / name
    for _ in range(2):
        with pytest.warns(ibfabric.IncompleteWarning, match="this release does not know"):
            fabric = ibfabric.load(path)
        assert (fabric.complete, len(fabric.gaps), len(fabric.unknown_gaps)) == (False, 0, 1)
        assert not fabric.check().complete
        path = tmp_path / "again.json"
        fabric.save(path)


@pytest.mark.parametrize("number", [-1, 0xFFFF, 2**64 - 1, 2**64])
def test_any_number_can_be_looked_for(demo, number):
    assert number not in demo
