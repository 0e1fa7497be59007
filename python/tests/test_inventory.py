"""The physical layer."""

import csv
import io
import pickle

import polars as pl
import pytest

import ibfabric


def test_its_tables_have_the_columns_and_the_values_of_the_command(scanner, command):
    inventory = scanner.inventory()
    assert inventory.complete
    assert not inventory.remarks
    assert str(inventory) == command("inventory", "--sim", "demo").stdout
    for name in ["devices", "cables", "links"]:
        frame = pl.DataFrame(getattr(inventory, name))
        text = command("inventory", "--sim", "demo", "--csv", f"--{name}").stdout
        rows = list(csv.DictReader(io.StringIO(text)))
        assert set(frame.columns) == set(rows[0]) - {"record", "lid", "peer_lid", "device_id"}
        for column in frame.select(pl.col(pl.String)).columns:
            assert frame[column].to_list() == [row[column] or None for row in rows]


def test_its_rows_are_objects(scanner):
    (cable,) = scanner.inventory(serial="EX000019").cables
    assert (str(cable.port), cable.module.rx_dbm[0]) == ("leaf1 port 21", -0.5)
    assert (cable.peer_module.celsius_high, cable.module_unavailable) == (80, None)
    inventory = scanner.inventory("node31", cables=False)
    assert (inventory.devices[0].firmware, len(inventory.cables)) == ("20.39.1002", 0)
    assert [end.symbol_ber for end in inventory.links] == [3e-13, 0]
    with pytest.raises(ibfabric.InvalidError, match="not both"):
        scanner.inventory("node01", hosts="node02")


def test_what_is_unsupported_is_null_with_its_reason(edited):
    inventory = ibfabric.Scanner(sim=edited()).inventory()
    frame = pl.DataFrame(inventory.cables)
    assert frame["module_unavailable"].unique().to_list() == ["unsupported"]
    assert frame["module_rx_dbm"].null_count() == 44
    assert inventory.complete
    assert inventory.cables[0].module is None


def test_an_inventory_and_a_report_pickle_with_their_options(scanner):
    inventory = scanner.inventory(hosts=["node01", "node02"], links=False)
    assert str(pickle.loads(pickle.dumps(inventory))) == str(inventory)
    assert len(pickle.loads(pickle.dumps(inventory.cables))) == 2

    report = scanner.check(physical=True, thresholds={"RawBER": 1e-9, "BERMinutes": 60})
    assert "raw BER 2e-8 (the limit is 1e-9)" in str(report)
    assert str(pickle.loads(pickle.dumps(report))) == str(report)


def test_thresholds_come_from_a_file_too_and_wrong_ones_are_refused(scanner, tmp_path):
    fabric = scanner.survey(physical=True)
    (tmp_path / "limits").write_text("SymbolBER=1e-12\n")
    assert "high-ber" in [it.code for it in fabric.check().findings]
    assert "high-ber" not in [
        it.code for it in fabric.check(thresholds=tmp_path / "limits").findings
    ]
    for limit in [0, None, 2.0]:
        with pytest.raises(ibfabric.InvalidError, match="SymbolBER must be above 0"):
            fabric.check(thresholds={"SymbolBER": limit})
    with pytest.raises(TypeError, match="must be an integer"):
        fabric.check(thresholds={"SymbolErrorCounter": 1.5})


def test_why_and_watch_read_it_only_when_asked(scanner):
    assert not scanner.why("node31").has_faults
    assert scanner.why("node31", physical=True).climbs[0].broken.layer == "errors"
    assert next(scanner.watch()).physical is None
    assert len(next(scanner.watch(physical=True)).physical.inventory().devices) == 39
