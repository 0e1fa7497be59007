import dataclasses
import json
import subprocess
import sys

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import ibfabric


@pytest.mark.parametrize(
    "part", [slice(None), slice(3, 9), slice(None, None, -5), slice(9, 3), slice(2, None, 10**30)]
)
def test_a_slice_is_a_table_too(demo, part):
    expected = list(demo.nodes)[part]
    assert list(demo.nodes[part]) == expected
    assert list(pl.DataFrame(demo.nodes[part])["name"]) == [node.name for node in expected]


def test_a_table_is_indexed_as_a_list_is(demo):
    assert demo.nodes[-1] == demo.nodes[38] == next(reversed(demo.nodes)) == demo["node36"]
    assert demo["leaf1"] in demo.switches
    assert demo["leaf1"] not in demo.cas
    for index in [39, -40]:
        with pytest.raises(IndexError, match="39 rows"):
            demo.nodes[index]
    with pytest.raises(TypeError):
        demo.nodes["name"]


def test_no_library_needs_an_object_for_each_row(demo, monkeypatch):
    links = demo.links
    monkeypatch.setattr(ibfabric, "Link", None)
    assert pl.DataFrame(links).filter(a_node="leaf1", a_port=7)["b_node"].item() == "node07 mlx5_0"
    assert links.to_pandas()["gbps"].sum() == 43 * 200 + 50
    assert duckdb.sql("select count(*) from links where b_node = 'spine1'").fetchall() == [(8,)]
    with pytest.raises(TypeError):
        links[0]


def test_columns_hold_what_objects_and_the_command_do(demo, command):
    rows = pa.table(demo.nodes).to_pylist()
    printed = json.loads(command("nodes", "--sim", "demo", "--json").stdout)["nodes"]
    assert len(rows) == len(printed) == 39
    by_guid = {node["guid"]: node for node in printed}
    for row, node in zip(rows, demo.nodes):
        assert row.items() <= dataclasses.asdict(node).items()
        assert by_guid[node.guid].items() <= row.items()


def test_what_is_not_known_is_null(edited):
    ports = ibfabric.load(edited()).ports
    assert ports[0].state is None
    assert pl.DataFrame(ports)["state"].null_count() == len(ports)
    peers = ports.to_pandas()["peer_port"]
    assert (peers[0], peers.isna().sum()) == (1, 8)
    assert pd.api.types.is_integer_dtype(peers)


def test_an_empty_table_has_its_columns(demo):
    assert pl.DataFrame(demo.gaps).schema["last_good_port"] == pl.Int64
    assert repr(demo.gaps) == "Gaps: 0"


def test_the_package_imports_no_library_of_tables():
    code = """if True:
        import sys, ibfabric
        fabric = ibfabric.discover(sim="demo")
        fabric._repr_html_(), fabric.links._repr_html_(), repr(fabric.links)
        print(*sys.modules)"""
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ibfabric" in modules
    assert not {"pandas", "polars", "pyarrow", "numpy", "networkx", "IPython"} & set(modules)
