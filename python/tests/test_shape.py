"""The shape, cabling plans and Slurm."""

import json
import pickle

import polars as pl
import pytest
from ibsim import ROOT

import ibfabric

CASES = ROOT / "ibfabric/tests/command/cases"
PLAN = CASES / "rails-plan.csv"


@pytest.fixture(scope="module")
def miscabled():
    return ibfabric.load(CASES / "rails-miscabled.topo")


def test_the_tables_have_tiers_and_rails(miscabled, command):
    shape = miscabled.shape()
    assert (shape.is_tree, shape.pods, shape.groups, shape.rails, shape.planes) == (
        True,
        1,
        2,
        4,
        1,
    )
    assert str(shape) == command("shape", "--load", CASES / "rails-miscabled.topo").stdout

    switches = pl.DataFrame(shape.switches)
    assert switches.filter(rail=4).select("node", "tier", "uplinks").rows() == [
        ("leaf-su1-r3", 1, 8),
        ("leaf-su2-r3", 1, 7),
    ]
    hosts = pl.DataFrame(shape.hosts).filter(pl.col("rails") != [1, 2, 3, 4])
    assert hosts.select("name", "tier", "rails").rows() == [
        ("gpu010", 1, [1, 3, 2, 4]),
        ("gpu050", 1, [1, 2, 3]),
        ("ufm01", 2, [None]),
    ]
    adapters = pl.DataFrame(shape.adapters).filter(host="gpu010", rail=2)
    assert adapters.select("node", "peer_node").rows() == [("gpu010 mlx5_2", "leaf-su1-r1")]
    assert shape.hosts[0].ports[0].peer.node == shape.switches[0].node
    assert shape.tiers[0].oversubscription == pytest.approx(255 / 63)


def test_a_plan_gives_the_commands_changes(miscabled, command):
    cabling = miscabled.cabling(PLAN)
    assert (cabling.planned, cabling.matched, cabling.complete) == (321, 313, True)
    args = ["cabling", "--load", CASES / "rails-miscabled.topo", "--plan", PLAN, "--json"]
    changes = json.loads(command(*args).stdout)["changes"]
    assert [it.message for it in cabling.changes] == [it["message"] for it in changes]
    assert pl.DataFrame(cabling.changes)["code"].to_list() == 3 * ["exchange"] + 2 * ["missing"]
    assert {it.code for it in miscabled.check(plan=[PLAN, PLAN]).findings} == {"miscabled"}


def test_results_pickle_without_the_plans_file(scanner, demo, tmp_path):
    path = tmp_path / "plan.csv"
    path.write_text(demo.to_plan().replace("leaf1,3,", "leaf1,19,"))
    results = [demo.shape(), demo.cabling(path), demo.check(plan=path), scanner.check(plan=path)]
    path.unlink()
    for result in results:
        assert str(pickle.loads(pickle.dumps(result))) == str(result)
    assert "move the cable at leaf1 port 3 to port 19" in str(results[3])
    assert pickle.loads(pickle.dumps(results[0].hosts))[6].name == "node07"


def test_a_bad_plan_raises(demo, tmp_path):
    with pytest.raises(FileNotFoundError):
        demo.cabling(tmp_path / "none.csv")
    with pytest.raises(ibfabric.InvalidError, match="no file"):
        demo.cabling([])
    (tmp_path / "bad.csv").write_text("a,b\n")
    with pytest.raises(ibfabric.FormatError, match=r"bad\.csv: not a cabling plan"):
        demo.check(plan=tmp_path / "bad.csv")


def test_slurm_warns_of_the_hosts_that_it_leaves_out(demo, edited):
    assert "BlockName=leaf1 Nodes=node[01-02]\n" in demo.to_slurm(
        format="block", hosts="node[01-02]"
    )
    with pytest.warns(ibfabric.FabricWarning, match="node99"):
        assert "Nodes=node01\n" in demo.to_slurm(hosts=["node01", "node99"])
    with pytest.warns(ibfabric.FabricWarning, match="localhost"):
        text = ibfabric.load(edited(("node02", "localhost"))).to_slurm()
    assert "SwitchName=leaf1 Nodes=node[01,03-18]\n" in text
    with pytest.raises(ibfabric.InvalidError, match="tree"):
        demo.to_slurm(format="yaml")
