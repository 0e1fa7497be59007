"""What is known to be wrong with published fabrics, which are not part of the repository."""

import os
import re
from pathlib import Path

import pytest

import ibfabric


def published(name):
    folder = os.environ.get("IBFABRIC_FABRICS")
    if not folder or not Path(folder, name).exists():
        pytest.skip(f"IBFABRIC_FABRICS names no folder with {name}")
    return Path(folder, name)


def findings(name):
    report = ibfabric.load(published(name)).check()
    assert len(report.findings) <= 30
    return list(report.findings)


def short_switches(found):
    """The uplinks that each has, and that it should have."""
    texts = [
        text for it in found if it.code == "uneven-uplinks" for text in (it.summary, *it.evidence)
    ]
    pattern = r"^MF0;(\S+):\S+ has (\d+) of (\d+) uplinks"
    matches = re.findall(pattern, "\n".join(texts), re.MULTILINE)
    return {name: (int(has), int(usual)) for name, has, usual in matches}


def test_topograph_lacks_a_leaf_and_uplinks_and_has_a_host_on_the_wrong_rails():
    found = findings("topograph-ndr.topo")
    by_code = {it.code: it for it in found}
    assert len(found) == len(by_code) == 4
    assert "A09-P1-IBLEAF-03-01: 11 hosts lack HCA-5" in by_code["missing-switch"].summary
    assert len(by_code["missing-switch"].hosts) == 11
    assert by_code["wrong-rail"].hosts == ("b08-p1-dgx-08-c01",)
    assert by_code["unnamed-adapter"].evidence[0].startswith("69 with the factory's name")
    short = short_switches(found)
    assert len(short) == 12
    assert set(short.values()) == {(has, 18) for has in range(14, 18)}


def test_selene_lacks_only_uplinks_and_none_on_its_management_switches():
    found = findings("selene-compute-hdr.topo")
    assert {it.code for it in found} == {"uneven-uplinks"}
    short = short_switches(found)
    assert [it for name, it in short.items() if "CSPINE" not in name] == 13 * [(19, 20)]


def test_the_director_lacks_uplinks_and_adapters_and_has_no_rails():
    found = findings("ufm-director-putty-hdr.topo")
    assert list(short_switches(found).values()) == 5 * [(19, 20)]
    others = [it.code for it in found if it.code != "uneven-uplinks"]
    assert others == ["link-not-active", *3 * ["missing-adapter"], "unnamed-adapter"]


def test_loginoff_lacks_one_uplink():
    assert short_switches(findings("loginoff-qdr-fdr10.topo")) == {"ib1": (7, 8)}


def test_ufms_plans_are_read():
    director = ibfabric.load(published("ufm-director-putty-hdr.topo"))
    names = ["hosts.ndt", "switches.ndt", "untidy.csv"]
    *plans, untidy = [published(f"../real/cabling-plan/{name}") for name in names]
    cabling = director.cabling(plans)
    assert (cabling.planned, cabling.matched) == (5418, 5414)
    assert director.cabling(untidy).planned == 400
