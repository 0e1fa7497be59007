import json
import pickle

import networkx
import pytest

import ibfabric


def through_graphml(graph, tmp_path):
    networkx.write_graphml(graph, tmp_path / "fabric.graphml")
    return networkx.read_graphml(tmp_path / "fabric.graphml")


def test_graphml_is_written_and_read_back(demo, tmp_path):
    graph, host, leaf = demo.to_networkx(), demo["node07"], demo["leaf1"]
    graph.nodes[host]["rack"] = 3
    back = through_graphml(graph, tmp_path)
    assert (len(back), back.number_of_edges()) == (39, 44)
    assert back.nodes[host.guid] == {"name": host.name, "kind": "ca", "guid": host.guid, "rack": 3}
    cable = back.edges[leaf.guid, host.guid, 0]
    assert (cable["a_node_guid"], cable["a_port"], cable["gbps"]) == (leaf.guid, 7, 200)
    assert cable["link"] == "leaf1 port 7 <-> node07 mlx5_0 port 1"
    assert len(through_graphml(graph.subgraph(demo.switches), tmp_path)) == 3


def test_a_plain_graph_can_be_written_in_any_format_after_any_copy(demo, tmp_path):
    graph = demo.to_networkx(plain=True)
    assert set(graph) == {node.guid for node in demo.nodes}
    assert through_graphml(graph.to_directed(), tmp_path).number_of_edges() == 2 * 44
    networkx.write_gexf(graph, tmp_path / "fabric.gexf")
    assert networkx.read_gexf(tmp_path / "fabric.gexf").number_of_edges() == 44
    assert str(demo.to_networkx()) == str(graph) == "MultiGraph with 39 nodes and 44 edges"


def test_programs_still_get_objects(demo):
    graph, link = demo.to_networkx(), demo["node07"].ports[1].link
    for same in [graph, graph.copy(), pickle.loads(pickle.dumps(graph))]:
        assert same.edges[link.a.node, link.b.node, 0] == {"link": link, "gbps": 200}
        assert set(same.nodes) == set(demo.nodes)


def test_graphml_takes_any_name_and_an_unknown_rate(edited, tmp_path):
    fabric = ibfabric.load(edited(("node08", "node07"), ("leaf1", "\x1b<leaf1"), ("4xHDR", "")))
    assert fabric.links[0].gbps is None
    back = through_graphml(fabric.to_networkx(), tmp_path)
    assert (len(back), back.number_of_edges()) == (39, 44)
    assert back.nodes[fabric.switches[0].guid]["name"] == " <leaf1"


def test_graphml_keeps_duplicate_guids_apart(tmp_path):
    (tmp_path / "one.topo").write_text('Ca 1 "H-0000000000000099"\n')
    snapshot = json.loads(ibfabric.load(tmp_path / "one.topo").to_json())
    snapshot["nodes"] += [node | {"id": f"{node['id']}-2"} for node in snapshot["nodes"]]
    (tmp_path / "two.json").write_text(json.dumps(snapshot))
    with pytest.warns(ibfabric.FabricWarning):
        fabric = ibfabric.load(tmp_path / "two.json")
    back = through_graphml(fabric.to_networkx(), tmp_path)
    assert list(back) == [node["id"] for node in snapshot["nodes"]]
    assert fabric.shortest_path(*fabric.nodes) is None
