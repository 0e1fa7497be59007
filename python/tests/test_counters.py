import io

import polars as pl
import pytest

import ibfabric


def test_a_reading_tells_zero_from_saturated_and_unread(scanner, demo):
    (reading,) = scanner.counters(demo, "leaf2", 21)
    assert reading.port == demo["leaf2"].ports[21]
    assert (reading.counters["PortXmitDiscards"], reading.counters["PortRcvErrors"]) == (65535, 0)
    assert (reading.saturated, reading.unread) == (("PortXmitDiscards",), None)
    assert reading.counters["PortInactiveDiscards"] is None
    (reading,) = scanner.counters(demo, "leaf2", 21, details=True)
    assert reading.counters["PortInactiveDiscards"] == 65535


def test_rates_put_the_bad_cable_first(scanner, demo):
    rates = scanner.rates(demo, interval=600)
    assert str(rates[0].port) == "leaf1 port 4"
    assert rates[0].errors_per_minute == pytest.approx(120, rel=0.01)
    stuck = next(row for row in rates if row.saturated)
    assert stuck.errors_per_minute is stuck.growth["PortXmitDiscards"] is None
    assert pl.DataFrame(rates)["xmit_utilization"].max() == pytest.approx(0.8, rel=0.01)
    earlier, later = rates.sweeps
    assert (later.time - earlier.time).total_seconds() == pytest.approx(600)


@pytest.mark.parametrize("flags", [[], ["--interval", "1"]])
def test_a_table_holds_what_the_commands_csv_does(scanner, demo, command, tmp_path, flags):
    earlier = scanner.rates(demo, interval=10, details=True).sweeps[1]
    scanner.clear_counters(scanner.counters(demo, "leaf1"))
    later = scanner.rates(demo, interval=1, details=True).sweeps[1]
    demo.with_sweep(earlier).with_sweep(later).save(tmp_path / "demo.json")
    csv = command("counters", "--load", tmp_path / "demo.json", "--csv", "--details", *flags).stdout

    ours = pl.DataFrame(later.rates(earlier) if flags else later).drop("time")
    theirs = pl.read_csv(io.StringIO(csv), schema_overrides=ours.schema)
    assert set(theirs.columns) - set(ours.columns) == {"time", "lid", "peer_lid"}
    assert ours.with_columns(pl.col(pl.String).replace("", None)).equals(theirs[ours.columns])


def test_errors_are_judged_by_thresholds(scanner, demo, tmp_path):
    sweep = scanner.counters(demo)
    found = [(str(it.port), it.counter, it.saturated) for it in sweep.errors()]
    assert ("leaf1 port 4", "SymbolErrorCounter", False) in found
    assert ("leaf2 port 21", "PortXmitDiscards", True) in found
    assert (
        len(sweep.errors({"SymbolErrorCounter": 1000, "PortXmitDiscards": None})) == len(found) - 2
    )
    (tmp_path / "thresholds").write_text("SymbolErrorCounter=20\n")
    assert sweep.errors(tmp_path / "thresholds")[0].threshold == 20
    with pytest.raises(ValueError, match='no counter is named "Symbols"'):
        sweep.errors({"Symbols": 1})
    with pytest.raises(ValueError, match="VL15Dropped must be from 0"):
        sweep.errors({"VL15Dropped": -1})
    with pytest.warns(ibfabric.IncompleteWarning, match="cannot judge"):
        sweep.errors({"PortLoopingErrors": 1})


def test_clearing_touches_only_the_ports_of_its_sweep(scanner, demo):
    with pytest.raises(TypeError, match="whole Sweep"):
        scanner.clear_counters(scanner.counters(demo)[:1])
    assert not scanner.clear_counters(scanner.counters(demo, "leaf1", 4))
    ports = [str(it.port) for it in scanner.counters(demo).errors()]
    assert "leaf1 port 4" not in ports
    assert "leaf2 port 21" in ports


def test_a_series_is_one_long_table(scanner, demo):
    sweeps = scanner.sample(demo, "leaf1", 4, count=3, interval=60)
    table = ibfabric.series(reversed(sweeps))
    assert list(table) == [sweep[0] for sweep in sweeps]
    frame = pl.DataFrame(table)
    assert frame.drop("sweep_time").equals(pl.concat(map(pl.DataFrame, sweeps)))
    assert frame["sweep_time"].diff().dt.total_seconds().to_list() == [None, 60, 60]
    assert frame["SymbolErrorCounter"].to_list() == [35, 155, 275]
    assert pl.DataFrame(ibfabric.series([])).schema == frame.schema
    with pytest.raises(TypeError, match="whole sweeps"):
        ibfabric.series(sweeps[0])
    with pytest.raises(ibfabric.InvalidError, match="count"):
        scanner.sample(demo, count=0)


def test_each_reading_of_a_series_is_of_its_own_discovery(scanner, demo):
    near = scanner.discover(max_hops=1)
    table = ibfabric.series(scanner.counters(it, "leaf1", 21) for it in [near, demo])
    assert [it.port.peer for it in table] == [None, demo["leaf1"].ports[21].peer]
