//! `ibmad::Client`, through the real libibumad, agrees with the stock tools under ibsim.

use std::collections::HashMap;

use ibmad::wire::*;
use ibmad::{Address, Client, Error, Failure, Options, Request, Target};
use rigs::{Program, Sim, Topology, is_rerun};

/// The `Name:....value` lines of a stock tool.
fn stock(tool: &str, args: &str) -> HashMap<String, String> {
    let field = |line: &str| {
        let (name, value) = line.split_once(':')?;
        Some((name.to_owned(), value.trim_start_matches('.').to_owned()))
    };
    Program::new(tool).args(args).run().ok().lines().filter_map(field).collect()
}

fn lid(name: &str) -> Lid {
    let tree = Topology::small();
    Lid(tree.lid(tree.node(name), 1))
}

fn path(text: &str) -> DrPath {
    text.parse().unwrap()
}

fn open() -> Client {
    Client::open(Options::default()).unwrap()
}

#[test]
fn smps_agree_with_smpquery() {
    if !is_rerun() {
        return Sim::start(Topology::small()).route().rerun("host1");
    }
    let mut client = open();
    for (name, route) in [("host1", "0"), ("leaf1", "0,1"), ("host12", "0,1,6,3,4")] {
        let by_path = (Target::Path(path(route)), format!("-D {route}"));
        for (target, to) in [by_path, (lid(name).into(), lid(name).to_string())] {
            let query = |what, port| stock("smpquery", &format!("{what} {to} {port}"));

            let description: NodeDescription = client.get(target, 0).unwrap();
            assert_eq!(description.to_string_lossy(), name);
            assert_eq!(query("nodedesc", "")["Node Description"], name);

            let (ours, theirs) =
                (client.get::<NodeInfo>(target, 0).unwrap(), query("nodeinfo", ""));
            assert_eq!(ours.node_guid().to_string(), theirs["Guid"]);
            assert_eq!(ours.port_guid().to_string(), theirs["PortGuid"]);
            assert_eq!(ours.num_ports().to_string(), theirs["NumPorts"]);
            assert_eq!(ours.local_port().to_string(), theirs["LocalPort"]);

            let (ours, theirs) =
                (client.get::<PortInfo>(target, 1).unwrap(), query("portinfo", "1"));
            assert_eq!(ours.lid().to_string(), theirs["Lid"]);
            assert_eq!(ours.state().to_string(), theirs["LinkState"]);
            assert_eq!(ours.phys_state().to_string(), theirs["PhysLinkState"]);
            assert_eq!(ours.width().to_string().to_uppercase(), theirs["LinkWidthActive"]);
            assert_eq!(ours.neighbor_mtu().to_string(), theirs["NeighborMTU"]);
        }
    }
}

#[test]
fn an_attribute_that_a_user_defines_agrees_with_smpquery() {
    #[derive(Clone, Copy, Debug, Default)]
    struct SlToVl([u8; 8]);

    impl Attribute for SlToVl {
        const ID: u16 = 0x0017;
        const NAME: &str = "SLtoVLMappingTable";

        fn decode(bytes: &[u8]) -> Option<Self> {
            Some(Self(*bytes.first_chunk()?))
        }

        fn bytes(&self) -> &[u8] {
            &self.0
        }
    }

    impl SmpAttribute for SlToVl {}

    if !is_rerun() {
        return Sim::start(Topology::small()).route().rerun("host1");
    }
    let table: SlToVl = open().get(DrPath::LOCAL, 0).unwrap();
    let ours: Vec<_> = table.0.iter().flat_map(|pair| [pair >> 4, pair & 15]).collect();

    // ports: in  0, out  0: | 0| 1| 2| ...
    let output = Program::new("smpquery").args("sl2vl -D 0").run();
    let row = output.ok().lines().last().unwrap().to_owned();
    let theirs: Vec<u8> = row.split('|').filter_map(|vl| vl.trim().parse().ok()).collect();
    assert_eq!(ours, theirs);
    assert!(ours.iter().any(|&vl| vl != 0), "an empty table would prove nothing");
}

#[test]
fn counters_agree_with_perfquery() {
    if !is_rerun() {
        let sim = Sim::start(Topology::small());
        sim.route();
        sim.console(r#"PerformanceSet "leaf2"[3] PortCounters.SymbolErrorCounter=35"#);
        sim.console(r#"PerformanceSet "leaf2"[3] PortCounters.LinkDownedCounter=7"#);
        sim.console(r#"PerformanceSet "leaf2"[3] PortCountersExtended.PortXmitData=5000000000"#);
        return sim.rerun("host1");
    }
    let (mut client, leaf) = (open(), lid("leaf2"));
    let ours: PortCounters = client.perf(leaf, 3).unwrap();
    let theirs = stock("perfquery", &format!("{leaf} 3"));
    assert_eq!((ours.symbol_errors(), ours.link_downed()), (35, 7));
    assert_eq!((&*theirs["SymbolErrorCounter"], &*theirs["LinkDownedCounter"]), ("35", "7"));
    assert_eq!(ours.rcv_packets().to_string(), theirs["PortRcvPkts"]);

    let ours: PortCountersExtended = client.perf(leaf, 3).unwrap();
    assert_eq!(ours.xmit_data(), 5_000_000_000);
    assert_eq!(stock("perfquery", &format!("-x {leaf} 3"))["PortXmitData"], "5000000000");
}

#[test]
fn clearing_errors_spares_traffic_counters_and_other_ports() {
    if !is_rerun() {
        let sim = Sim::start(Topology::small());
        sim.route();
        for counter in ["SymbolErrorCounter", "VL15Dropped", "PortXmitWait", "PortXmitData"] {
            sim.console(&format!(r#"PerformanceSet "leaf2"[3] PortCounters.{counter}=9"#));
            sim.console(&format!(r#"PerformanceSet "leaf2"[4] PortCounters.{counter}=9"#));
        }
        return sim.rerun("host1");
    }
    let (mut client, leaf) = (open(), lid("leaf2"));
    let has = client.perf::<ClassPortInfo>(leaf, 0).unwrap().perf_capabilities();
    let read = |port| {
        let counters = stock("perfquery", &format!("{leaf} {port}"));
        ["SymbolErrorCounter", "VL15Dropped", "PortXmitWait", "PortXmitData"]
            .map(|name| counters[name].parse::<u32>().unwrap())
    };
    for (clear, left) in [(Clear::Errors, [0, 0, 0, 9]), (Clear::All, [0; 4])] {
        for mad in clear.mads(3, has) {
            client.call(Request::new(mad, Address::gsi(leaf))).unwrap();
        }
        assert_eq!((read(3), read(4)), (left, [9; 4]));
    }
}

#[test]
fn without_a_subnet_manager_only_directed_routes_work() {
    if !is_rerun() {
        let sim = Sim::start(Topology::small());
        sim.console(r#"Error "spine2" 100"#);
        return sim.rerun("host1");
    }
    let mut client = open();
    assert_eq!(client.get::<NodeDescription>(path("0,1,5"), 0).unwrap().text(), b"spine1");
    let silent = client.get::<NodeInfo>(path("0,1,6"), 0).unwrap_err();
    assert_eq!(silent.failure(), Some(Failure::Timeout));
    assert!(matches!(client.get::<NodeInfo>(lid("leaf1"), 0), Err(Error::NotActive(_))));
}

#[test]
fn opensm_answers_our_queries() {
    if !is_rerun() {
        let sim = Sim::start(Topology::small());
        let _master = sim.opensm().master();
        return sim.rerun("host1");
    }
    let mut client = open();
    assert_eq!(client.get::<SmInfo>(lid("spine1"), 0).unwrap().state(), SmState::Master);

    let nodes = client.sa(SaQuery::node_by_lid(lid("host7"))).unwrap();
    assert_eq!(nodes.iter().map(|node| node.description().text()).collect::<Vec<_>>(), [b"host7"]);
    assert_eq!(client.sa(SaQuery::node_by_port_guid(nodes[0].info().port_guid())).unwrap(), nodes);
    assert_eq!(client.sa(SaQuery::node_by_lid(Lid(999))).unwrap(), []);

    let paths: Vec<PathRecord> = client.sa(SaQuery::path(lid("host1"), lid("host7"))).unwrap();
    assert_eq!((paths.len(), paths[0].dlid()), (1, lid("host7")));
    assert_eq!(paths[0].dgid().guid(), nodes[0].info().port_guid());
    assert_eq!(paths[0].pkey(), PKey::DEFAULT);
    assert_eq!(paths[0].mtu().bytes(), Some(2048));

    let broadcast = "ff12:401b:ffff::ffff:ffff".parse().unwrap();
    let groups = client.sa(SaQuery::default().group(broadcast)).unwrap();
    let group = |record: &McMemberRecord| (record.mlid(), record.qkey(), record.rate().gbps());
    assert_eq!(groups.iter().map(group).collect::<Vec<_>>(), [(Lid(0xc000), 0xb1b, Some(10.0))]);

    // ibsim carries only the first 256 bytes of a table.
    let all = client.sa(SaQuery::<NodeRecord>::default());
    assert_eq!(all.unwrap_err().failure(), Some(Failure::Cut));
}

#[test]
fn the_stock_ibping_server_answers() {
    if !is_rerun() {
        let sim = Sim::start(Topology::small());
        let _server = sim.route().ibping_server("host9");
        let ping = || sim.command(&format!("ibping -c 1 {}", lid("host9"))).run().stdout;
        rigs::wait_until("the server answers", || ping().contains("Pong"));
        return sim.rerun("host1");
    }
    let (name, _) = open().ping(Address::gsi(lid("host9"))).unwrap();
    let host = Program::new("uname").arg("-n").run().ok();
    assert!(name.starts_with(host.trim().as_bytes()), "{}", name.escape_ascii());
}
