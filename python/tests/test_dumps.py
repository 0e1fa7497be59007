"""The files of other tools."""

import pickle
from datetime import datetime, timezone
from pathlib import Path

import polars as pl
import pytest

import ibfabric

CASES = Path(__file__).parents[2] / "ibfabric/tests/command/cases"


def test_an_ibdiagnet_folder_works_as_a_snapshot():
    fabric = ibfabric.load(CASES / "ibdiagnet2")
    assert str(fabric) == "3 switches, 7 CAs, 11 cables"
    assert set(pl.DataFrame(fabric.links)["gbps"]) == {400}
    assert fabric.check().findings[0].code == "errors-old"
    assert fabric.managers[0].state == "master"

    sweep = fabric.sweeps[-1]
    assert sweep.time == datetime(2026, 3, 2, 9, 15, tzinfo=timezone.utc)
    assert pl.DataFrame(sweep)["SymbolErrorCounter"].max() == 31000
    assert pickle.loads(pickle.dumps(fabric)) == fabric


def test_what_a_dump_does_not_say_of_time_is_none(tmp_path):
    text = (CASES / "ibdiagnet2/ibdiagnet2.db_csv").read_text()
    (tmp_path / "old.db_csv").write_text(text.replace("RUN_INFO", "OTHER"))
    fabric = ibfabric.load(tmp_path)
    rates = pl.DataFrame(ibfabric.Rates(*fabric.sweeps))
    assert rates["seconds"].null_count() == rates["time"].null_count() == len(rates) == 22
    assert pl.DataFrame(fabric.sweeps[0])["time"].null_count() == 22


def test_a_stand_in_for_a_guid_is_marked():
    fabric = ibfabric.load(CASES / "ports.txt")
    assert [node.guid_known for node in fabric.nodes] == [True, False]
    assert list(pl.DataFrame(fabric.nodes)["guid_known"]) == [True, False]
    assert not pickle.loads(pickle.dumps(fabric["fir"])).guid_known
    assert ibfabric.discover(sim=CASES / "no-guids.net")["yew"].guid_known is False


def test_tables_come_from_their_own_file(command, tmp_path):
    (tmp_path / "ports").write_text(command("discover", "-p", "--sim", "demo").stdout)
    (tmp_path / "tables").write_text(command("routes", "--dump", "--sim", "demo").stdout)
    fabric = ibfabric.load(tmp_path / "ports", routes=tmp_path / "tables")
    assert "1260 arrive" in str(fabric.routes())
    with pytest.raises(ibfabric.FormatError, match="not the output of ibroute"):
        ibfabric.load(tmp_path / "ports", routes=tmp_path / "ports")


def simulate(path, **options):
    return ibfabric.discover(sim=path, **options)


@pytest.mark.parametrize("read", [ibfabric.load, simulate])
def test_an_odd_line_of_a_name_map_is_a_warning(read):
    path, names = CASES / "mapped.topo", CASES / "no-name.map"
    with pytest.warns(ibfabric.FabricWarning, match="no-name.map:2: the line has a GUID") as caught:
        fabric = read(path, node_name_map=names)
    assert [warning.filename for warning in caught] == [__file__]
    assert fabric["rack1-edge"].kind == "switch"
