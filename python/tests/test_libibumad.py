"""Through libibumad under ibsim, beside OpenSM and the stock tools."""

import re
import sys

from ibsim import wait_until


def field(text, name):
    return re.search(rf"^\s*{name}:[. ]*(.*)$", text, re.MULTILINE)[1]


def test_discovery_finds_what_ibnetdiscover_does(ibsim):
    ibsim.route()
    ours = ibsim.python("print(ibfabric.discover().to_topology())")
    ours, stock = (
        sorted(node.strip() for node in text.split("\nvendid=")[1:])
        for text in [ours, ibsim.run("ibnetdiscover")]
    )
    assert ours == stock
    assert len(ours) == 39


def test_local_ports_and_queries_agree_with_the_stock_tools(ibsim):
    ibsim.route()
    ibsim.console('PerformanceSet "{leaf1}"[4] PortCounters.SymbolErrorCounter=35')
    stat, leaf = ibsim.run("ibstat"), ibsim.run("smpquery", "-D", "portinfo", "0,1", "0")
    ibsim.python(f"""
        (device,) = ibfabric.stat().devices
        (port,) = device.ports
        assert device.node_guid == "{field(stat, "Node GUID")}"
        assert port.lid == {field(stat, "Base lid")}
        with ibfabric.Scanner(device.name, 1) as scanner:
            assert scanner.local_port == port
            info = scanner.query(ibfabric.mad.PortInfo, "0,1")
            assert (info.lid, info.sm_lid) == ({field(leaf, "Lid")}, {field(leaf, "SMLid")})
            (excess,) = scanner.counters(scanner.discover()).errors()
            assert (str(excess.port), excess.value) == ("leaf1 port 4", 35)
        with pytest.raises(ibfabric.PortError, match="mlx5_9"):
            ibfabric.Scanner("mlx5_9")
    """)


def test_each_attribute_can_be_asked_for(ibsim):
    ibsim.route()
    ibsim.python("""
        from ibfabric import mad
        with ibfabric.Scanner() as scanner:
            fabric = scanner.discover()
            leaf, host = fabric["leaf1"].lid, fabric["node07"].lid
            assert scanner.query(mad.ForwardingBlock, leaf, host // 64).ports[host % 64] == 7
            assert scanner.query(mad.PKeyBlock, host).keys[:2] == (0xffff, 0)
            assert scanner.query(mad.SwitchInfo, leaf).linear_top >= host
            assert scanner.query(mad.ClassPortInfo, leaf).capability_mask == 0x1300
            assert scanner.query(mad.PortCountersExtended, leaf, 1).rcv_packets > 0
            assert scanner.query(mad.PortRcvErrorDetails, leaf, 1).looping_errors == 0
            assert scanner.query(mad.PortXmitDiscardDetails, leaf, 1).inactive_discards == 0
    """)


def test_the_subnet_administrator_answers(ibsim):
    ibsim.start_opensm()
    ibsim.python("""
        with ibfabric.Scanner() as scanner:
            here, there = scanner.local_port, scanner.discover()["node36"]
            (node,) = scanner.node_records(there.lid)
            assert (node.description, node.info.node_guid) == (there.name, there.guid)
            (path,) = scanner.path_records(here.lid, there.lid)
            assert (path.sgid, path.dlid, path.pkey) == (here.gid, there.lid, 0xffff)
            (group,) = scanner.multicast_records()
            assert (group.mgid, group.mtu) == ("ff12:401b:ffff::ffff:ffff", 2048)
            assert scanner.multicast_records(here.gid) == ()
            assert scanner.query(ibfabric.mad.SmInfo, there.lid).guid == there.ports[1].guid
            with pytest.raises(ibfabric.RequestError, match="cut short"):
                scanner.node_records()
    """)


def test_what_could_not_be_read_warns_at_the_callers_line(ibsim):
    ibsim.console('Error "{node07}" 100')
    ibsim.python("""
        with ibfabric.Scanner() as scanner:
            with pytest.warns(ibfabric.IncompleteWarning, match="leaf1 port 7") as caught:
                fabric = scanner.discover()
            assert caught[0].filename == "<string>"
            assert not fabric.complete and fabric.gaps[0].last_good == fabric["leaf1"].ports[7]
            with pytest.warns(ibfabric.IncompleteWarning, match="no subnet manager"):
                sweep = scanner.counters(fabric)
        assert not sweep.complete and sweep[0].unread == sweep.unread[0].cause == "not-routed"
        assert set(sweep[0].counters.values()) == {None}
        fabric.save("partial.json")
        with pytest.warns(ibfabric.IncompleteWarning, match="1 gap"):
            ibfabric.load("partial.json")
    """)


def test_a_long_call_lets_threads_run_and_stops_at_ctrl_c_or_close(ibsim):
    ibsim.route()
    ibsim.python("""
        import os, signal, threading
        with ibfabric.Scanner() as scanner:
            fabric = scanner.discover()
            with pytest.raises(KeyboardInterrupt):
                threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
                scanner.rates(fabric, interval=3600)
            assert len(scanner.discover().links) == 44
            with pytest.raises(ValueError, match="closed"):
                threading.Timer(1, scanner.close).start()
                scanner.rates(fabric, interval=3600)
        assert len(ibfabric.discover().links) == 44
    """)


def test_an_unplugged_host_is_one_change_and_a_broken_cable(ibsim):
    ibsim.start_opensm()
    ibsim.python('ibfabric.Scanner().survey(interval=0.01).save("old.json")')
    ibsim.console('Unlink "{node07}"')
    ibsim.python("""
        with ibfabric.Scanner() as scanner:
            (change,) = scanner.discover().diff("old.json").changes
            assert change.message == "node07 mlx5_0 is missing; it was on leaf1 port 7"
            (climb,) = scanner.why("node07", baseline="old.json", interval=0.01).climbs
            assert (climb.port, climb.broken.layer) == (None, "cable")
            (manager,) = scanner.managers()
            assert (manager.port.node.host_name, manager.state.lower()) == ("node36", "master")
    """)


def test_a_check_without_a_subnet_manager_says_what_it_skipped(ibsim):
    ibsim.python("""
        with pytest.warns(ibfabric.IncompleteWarning, match="new errors: "):
            report = ibfabric.Scanner().check()
        assert report.findings[0].code == ibfabric.stat().explanations[0].code == "no-sm"
    """)


def test_a_survey_warns_of_a_p_key_table_that_it_could_not_read(ibsim):
    ibsim.route()
    ibsim.console('Error "{node07}" 100 22')
    ibsim.python("""
        with pytest.warns(ibfabric.IncompleteWarning, match="(?s)survey is incomplete.*node07"):
            fabric = ibfabric.Scanner(timeout=0.2).survey(interval=0.01)
        assert fabric.complete and not fabric.survey_complete
    """)


def test_ibping_is_answered_and_answers(ibsim):
    ibsim.route()
    lid = ibsim.python('print(ibfabric.discover()["node07"].lid)').strip()
    ping = f"print(ibfabric.Scanner(timeout=0.2).ping({lid}, count=2, interval=0.01).received)"
    assert ibsim.python(ping) == "0\n"
    ibsim.start("ibping", "-S", host="node07", SIM_SET_ISSM="1")
    wait_until(lambda: ibsim.python(ping) == "2\n")

    lid = ibsim.python('print(ibfabric.discover()["node08"].lid)').strip()
    serve = "import ibfabric; ibfabric.Scanner().serve_pings()"
    ibsim.start(sys.executable, "-c", serve, host="node08", SIM_SET_ISSM="1")
    wait_until(lambda: "1 received" in ibsim.run("ibping", "-c1", lid, statuses=(0, 255)))
