"""`health`, on a made-up sysfs."""

import os
import pickle
import signal
import threading

import pytest

import ibfabric


def write(root, device, **files):
    for name, text in files.items():
        path = root / "class/infiniband" / device / "ports/1" / name.replace("__", "/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")


@pytest.fixture
def sysfs(tmp_path):
    for device in ["rail0", "rail1"]:
        write(tmp_path, device, state="4: ACTIVE", phys_state="5: LinkUp")
        write(tmp_path, device, rate="400 Gb/sec (4X NDR)", hw_counters__out_of_buffer=5)
    return tmp_path


def test_a_healthy_host_says_what_was_not_checked(sysfs):
    health = ibfabric.health(2, 400, sysfs=sysfs)
    assert (health.has_faults, health.complete, health.findings) == (False, True, ())
    assert health.headline == "OK: 2 of 2 InfiniBand ports are Active at 400 Gb/s"
    assert str(health).startswith(health.headline)
    assert "pcie" in health.not_checked
    assert "ibfabric_health_ok 1\n" in health.metrics
    assert pickle.loads(pickle.dumps(health)) == health


def test_a_slow_port_is_named_unless_it_is_left_out(sysfs):
    write(sysfs, "rail1", rate="200 Gb/sec (2X NDR)")
    (finding,) = ibfabric.health(sysfs=sysfs).findings
    assert (finding.code, finding.severity) == ("link-degraded", "warning")
    assert [port.device for port in finding.ports] == ["rail1"]
    assert not ibfabric.health(sysfs=sysfs, exclude="rail1").has_faults
    assert not ibfabric.health(sysfs=sysfs, ignore=["link-degraded"]).has_faults
    assert not ibfabric.health(sysfs=sysfs, ignore="ipoib,link-degraded").has_faults
    assert ibfabric.health(1, sysfs=sysfs, roce=True).has_faults


def test_rises_are_counted_from_the_last_run(sysfs):
    state = sysfs / "state.json"
    assert ibfabric.health(sysfs=sysfs, state=state).ports[0].rises == {}
    write(sysfs, "rail0", hw_counters__out_of_buffer=12)
    health = ibfabric.health(sysfs=sysfs, state=state)
    port = health.ports[0]
    assert (port.role, port.counters, port.rises) == (
        "fabric",
        {"out_of_buffer": 12},
        {"out_of_buffer": 7},
    )
    assert [finding.code for finding in health.findings] == ["out-of-buffer"]


def test_ctrl_c_ends_an_interval(sysfs):
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        ibfabric.health(sysfs=sysfs, interval=3600)


def test_the_simulator_is_a_source():
    assert ibfabric.health(1, 200, sim="demo").headline.startswith("OK: 1 of 1")


@pytest.mark.parametrize("arguments", [{"ports": 0}, {"rate": -1}, {"interval": 0}])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(ibfabric.InvalidError):
        ibfabric.health(**arguments)


def test_a_scanner_takes_keys_from_files(tmp_path):
    keys = tmp_path / "guid2mkey"
    keys.write_text("0x1 0x5ec2e7\n")
    with ibfabric.Scanner(sim="demo", m_key_file=keys, pm_key_file=keys) as scanner:
        assert scanner.discover().complete
    keys.write_text("0x1 secret\n")
    for name in ["m_key_file", "pm_key_file"]:
        with pytest.raises(ibfabric.FormatError, match="guid2mkey:1: expected"):
            ibfabric.Scanner(sim="demo", **{name: keys})
