import itertools
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import ibfabric

CONVERSIONS = [pd.DataFrame, ibfabric.Table.to_pandas]


def test_the_constructor_gets_the_flat_columns(scanner, demo):
    for table in [demo.nodes, demo.ports, demo.links[2:], scanner.counters(demo)]:
        frame, arrow = pd.DataFrame(table), pa.table(table)
        assert list(frame.columns) == arrow.column_names
        rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
        assert rows == arrow.to_pylist()
    findings = scanner.check().findings
    assert list(pd.DataFrame(findings)["ports"]) == pa.table(findings)["ports"].to_pylist()


def test_all_others_still_get_objects(demo):
    assert np.array(demo.nodes)[0] == pd.Series(demo.nodes)[0] == demo.nodes[0]


def test_a_programs_own_lazy_iterator_gets_objects(demo):
    rows = map(lambda node: (node.name, node.lid), itertools.chain(demo.switches, demo.cas))
    assert pd.DataFrame(rows).shape == (39, 2)


@pytest.mark.parametrize("convert", CONVERSIONS)
def test_a_counter_that_no_port_has_can_be_subtracted(scanner, demo, convert):
    assert convert(scanner.counters(demo))["QP1Dropped"].diff().isna().all()


def test_the_constructor_needs_no_pyarrow():
    code = """if True:
        import sys
        sys.modules["pyarrow"] = None
        import ibfabric, pandas
        print(pandas.DataFrame(ibfabric.discover(sim="demo").links)["a_node"][0])"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "leaf1\n"


@pytest.mark.parametrize("convert", CONVERSIONS)
def test_a_counter_that_falls_has_a_negative_difference(scanner, demo, convert):
    before = scanner.counters(demo, "leaf1", 4)
    scanner.clear_counters(before)
    frame = convert(ibfabric.series([before, scanner.counters(demo, "leaf1", 4)]))
    assert frame["SymbolErrorCounter"].diff()[1] == -35
    assert frame["node_guid"][0] == demo["leaf1"].guid


@pytest.mark.parametrize("convert", CONVERSIONS)
@pytest.mark.parametrize("large", [2**53 + 1, 2**63 - 1, 2**63, 2**64 - 2])
@pytest.mark.parametrize("missing", [[], [None]])
def test_a_large_counter_stays_exact(scanner, demo, tmp_path, convert, large, missing):
    values = [large, 5, *missing]
    snapshot = json.loads(demo.with_sweep(scanner.counters(demo, "leaf1")).to_json())
    for port, value in zip(snapshot["sweeps"][0]["ports"], values):
        if value is None:
            port["unread"] = "timeout"
        else:  # PortXmitData is the second 64-bit word.
            old = port["port_counters_ext"]
            port["port_counters_ext"] = f"{old[:16]}{value:016x}{old[32:]}"
    (tmp_path / "large.json").write_text(json.dumps(snapshot))
    sweep = ibfabric.load(tmp_path / "large.json").sweeps[0]

    column = convert(sweep[: len(values)])["PortXmitData"]
    assert (int(column[0]), column.isna().sum()) == (large, len(missing))
    assert float(column.diff()[1]) == pytest.approx(5 - large)
