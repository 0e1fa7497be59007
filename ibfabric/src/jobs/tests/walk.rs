//! A walk must give what a discovery gives, with a few dozen MADs.

use ibmad::wire::{Class, Clear, Guid, Lid};
use serde_json::{Value, to_value};

use crate::format::CounterTable;
use crate::sim::{Faults, Faulty, Incident, Simulator};
use crate::testing::{Design, FACTORY_NAME, FabricBuilder, Tap, random_fabric, small, tree};
use crate::{CounterOptions, Fabric, NameMap, Options, Result, Scanner};

/// Three tiers, with the counters of a working fabric. The far hosts are five switches away.
fn pods() -> Tap {
    let mut simulator = Simulator::new(Design::PODS.site().build()).unwrap();
    simulator.age(1);
    Tap::new(simulator)
}

/// A report without its times, or the error in its place.
fn timeless(report: Result<Value>) -> Result<Value, String> {
    fn strip(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.retain(|key, _| key != "time" && key != "activity");
                fields.values_mut().for_each(strip);
            }
            Value::Array(items) => items.iter_mut().for_each(strip),
            _ => {}
        }
    }
    let mut report = report.map_err(|error| error.to_string())?;
    strip(&mut report);
    Ok(report)
}

/// What `ibfabric counters` prints, as JSON and as text.
fn counters(scanner: &mut Scanner, fabric: &Fabric, node: &str, port: Option<u8>) -> Result<Value> {
    let ports = fabric.find_counted_ports(node, port)?;
    let both_ends = ports.iter().flat_map(|port| port.with_peer());
    let sweep = scanner.counters_with(fabric, &CounterOptions::default().ports(both_ends))?;
    let table = CounterTable::values(fabric, &sweep).only(ports).peer_errors(true);
    Ok(to_value((&table, table.to_string(), crate::format::origin(fabric))).unwrap())
}

/// The MADs that the short way sent, once it has given the same as the long way.
fn mads_for_counters(tap: &Tap, node: &str, port: Option<u8>) -> usize {
    let mut scanner = tap.scanner();
    let whole = scanner.discover().unwrap();
    let expected = timeless(counters(&mut scanner, &whole, node, port));

    tap.take_sent();
    let mut scanner = tap.scanner();
    let part = scanner.walk_to(node, port).unwrap();
    assert_eq!(timeless(counters(&mut scanner, &part, node, port)), expected, "{node} {port:?}");
    tap.take_sent().len()
}

fn mads_for_trace(tap: &Tap, from: &str, to: &str) -> usize {
    let shown = |traces: Result<Vec<crate::Trace>>| {
        let both = |trace: &crate::Trace| to_value((trace, trace.to_string())).unwrap();
        timeless(traces.map(|traces| traces.iter().map(both).collect()))
    };
    let expected = shown(tap.scanner().trace_rails(from, to));
    tap.take_sent();
    assert_eq!(shown(tap.scanner().walk_route(from, to)), expected, "{from} to {to}");
    tap.take_sent().len()
}

fn mads_for_master(tap: &Tap) -> usize {
    let shown = |fabric: Fabric| {
        let masters = fabric.managers().unwrap().into_iter().filter(|it| it.is_master());
        timeless(Ok(to_value((Vec::from_iter(masters), crate::format::origin(&fabric))).unwrap()))
    };
    let expected = shown(tap.scanner().find_managers().unwrap());
    tap.take_sent();
    assert_eq!(shown(tap.scanner().find_master().unwrap()), expected);
    tap.take_sent().len()
}

fn mads_for_discovery(tap: &Tap) -> usize {
    tap.take_sent();
    tap.scanner().discover().unwrap();
    tap.take_sent().len()
}

/// Its LID, its port's GUID, its own GUID and its description.
fn addresses(tap: &Tap, name: &str) -> [String; 4] {
    let simulator = tap.simulator();
    let end = simulator.fabric.find_port(name).unwrap();
    let (lid, guid) = (end.lid().unwrap(), end.guid().unwrap());
    [lid.to_string(), guid.to_string(), end.node().guid().to_string(), name.into()]
}

fn move_master(tap: &Tap, to: &str) {
    let mut simulator = tap.simulator();
    let (old, new) = (simulator.fabric.origin.port.unwrap(), simulator.fabric.find_port(to));
    let (new, lid) = new.map(|port| (port.id(), port.lid().unwrap())).unwrap();
    simulator.enact(Incident::Manager(old, false));
    simulator.enact(Incident::Manager(new, true));
    simulator.fabric.port_mut(old).info.as_mut().unwrap().set_sm_lid(lid);
}

#[test]
fn one_port_takes_at_most_40_mads_however_it_is_named() {
    let tap = pods();
    // A far host, a cable of a far switch, a port that is down, port 0, and the local port.
    for (name, port) in [
        ("gpu072 mlx5_0", 1),
        ("leaf-g9-r0", 3),
        ("leaf-g9-r0", 44),
        ("leaf-g9-r0", 30),
        ("core-1-1", 0),
        ("gpu001 mlx5_0", 1),
        ("gpu072 mlx5_0", 7),
    ] {
        for node in addresses(&tap, name) {
            let mads = mads_for_counters(&tap, &node, Some(port));
            assert!(mads < 40, "{node} {port}: {mads}");
        }
    }
    assert!(mads_for_counters(&tap, "gpu072 mlx5_0", None) < 40);
    assert!(mads_for_counters(&tap, "leaf-g9-r0", None) < 250);
    assert_eq!(tap.simulator().marks(), 0);
}

#[test]
fn a_route_takes_at_most_130_mads() {
    let tap = pods();
    let names = ["gpu001 mlx5_0", "gpu030 mlx5_0", "gpu072 mlx5_0", "leaf-g9-r0", "core-2-1"];
    for from in names {
        for to in names {
            for (from, to) in addresses(&tap, from).iter().zip(&addresses(&tap, to)) {
                let mads = mads_for_trace(&tap, from, to);
                assert!(mads < 130, "{from} to {to}: {mads}");
            }
        }
    }
    assert_eq!(tap.simulator().marks(), 0);
}

#[test]
fn the_master_takes_at_most_20_mads_wherever_it_is() {
    assert!(mads_for_master(&pods()) < 20);
    for master in ["gpu072 mlx5_0", "core-2-1"] {
        let tap = pods();
        move_master(&tap, master);
        assert!(mads_for_master(&tap) < 20, "{master}");
        assert_eq!(tap.scanner().find_master().unwrap().master().unwrap().node().name(), master);
    }
}

#[test]
fn on_xdr_no_smp_goes_by_lid() {
    let mut builder = FabricBuilder::new();
    builder.rate("4xXDR".parse().unwrap());
    let leaf = builder.switch("leaf", 4);
    (1..=2).for_each(|port| _ = builder.host(&format!("host{port}"), leaf, port));
    let tap = Tap::new(Simulator::new(builder.topology()).unwrap());
    move_master(&tap, "host2");
    let part = tap.scanner().find_master().unwrap();
    assert!(part.is_walked && part.master().unwrap().node().name() == "host2");
    assert!(tap.take_sent().iter().all(|(_, mad)| mad.header().class() == Class::SMP_DIRECTED));
}

#[test]
fn without_a_master_at_its_lid_all_managers_are_looked_for() {
    let tap = pods();
    move_master(&tap, "gpu072 mlx5_0");
    let mut simulator = tap.simulator();
    let [old, new] = ["gpu072 mlx5_0", "gpu030 mlx5_0"].map(|name| simulator.at(name, 1));
    simulator.enact(Incident::Manager(old, false));
    simulator.enact(Incident::Manager(new, true));
    let (local, lid) = (simulator.at("gpu001 mlx5_0", 1), simulator.lid("gpu072 mlx5_0"));
    simulator.fabric.port_mut(local).info.as_mut().unwrap().set_sm_lid(lid);
    drop(simulator);
    let fabric = tap.scanner().find_master().unwrap();
    assert_eq!(fabric.master().unwrap().node().name(), "gpu030 mlx5_0");
}

#[test]
fn what_a_walk_cannot_settle_is_left_to_a_discovery() {
    type Stage = fn(&mut Simulator);
    let cases: [(&str, Stage); 9] = [
        ("999", |_| {}),
        ("0", |_| {}),
        ("HOST9", |_| {}),
        ("host9", |sim| _ = sim.lose_at(sim.node("host9"), 1.0)),
        ("host9", |sim| _ = sim.send_by("leaf1", "host9", 255)),
        ("host9", |sim| _ = sim.send_by("leaf3", "host9", 2)),
        ("host9", |sim| _ = sim.send_by("leaf3", "host9", 5)),
        ("host9", |sim| sim.enact(Incident::Describe(sim.node("host10"), "host9"))),
        ("host9", |sim| sim.enact(Incident::Manager(sim.at("host1", 1), false))),
    ];
    for (node, stage) in cases {
        let mut simulator = small();
        stage(&mut simulator);
        let tap = Tap::new(simulator);
        let discovery = mads_for_discovery(&tap);
        assert!(mads_for_counters(&tap, node, Some(1)) > discovery, "{node}");
        assert!(mads_for_trace(&tap, "host2", node) > discovery, "{node}");
    }
}

#[test]
fn a_route_that_leads_into_a_dead_port_leaves_no_mark() {
    let mut simulator = small();
    simulator.send_by("leaf3", "host9", 7);
    let lid = simulator.lid("host9").to_string();
    let tap = Tap::new(simulator);
    assert!(!tap.scanner().walk_to(&lid, Some(1)).unwrap().is_walked);
    assert_eq!(tap.simulator().marks(), 0);
}

#[test]
fn an_adapter_with_two_cables_or_with_planes_keeps_all_its_ports() {
    let mut builder = FabricBuilder::new();
    let leaf = builder.switch("leaf", 8);
    builder.host("local", leaf, 1);
    let (two, one) = (builder.ca("two", 2), builder.ca("one", 2));
    builder.cable((leaf, 2), (two, 1)).cable((leaf, 3), (two, 2)).cable((leaf, 4), (one, 2));
    builder.lid((two, 2), Lid(64), 2);
    let tap = Tap::new(Simulator::new(builder.topology()).unwrap());
    for (node, port, is_walked) in [
        ("one", None, true),
        ("66", None, true),
        ("66", Some(2), true),
        ("66", Some(1), false),
        ("two", None, false),
    ] {
        mads_for_counters(&tap, node, port);
        mads_for_trace(&tap, "local", node);
        assert_eq!(tap.scanner().walk_to(node, port).unwrap().is_walked, is_walked, "{node}");
    }

    let mut site = Design::PODS.site();
    site.planes = 4;
    let tap = Tap::new(Simulator::new(site.build()).unwrap());
    for node in addresses(&tap, "gpu072 mlx5_0") {
        mads_for_counters(&tap, &node, None);
        mads_for_trace(&tap, "gpu030 mlx5_0", &node);
    }
}

#[test]
fn on_random_fabrics_and_with_withheld_speeds_it_gives_the_same() {
    let mut walked = 0;
    for seed in 0..60 {
        let mut simulator = Simulator::new(random_fabric(seed)).unwrap();
        simulator.hide_speeds();
        let ends = simulator.fabric.end_ports();
        let lids: Vec<_> = ends.map(|end| end.lid().unwrap().to_string()).collect();
        let (tap, mut random) = (Tap::new(simulator), fastrand::Rng::with_seed(seed));
        let [from, to] = [(); 2].map(|()| random.choice(&lids).unwrap());
        mads_for_counters(&tap, from, None);
        mads_for_counters(&tap, to, Some(random.u8(..4)));
        mads_for_trace(&tap, from, to);
        walked += u32::from(tap.scanner().walk_to(from, None).unwrap().is_walked);
    }
    assert!(walked > 50, "{walked}");
}

#[test]
fn under_noise_it_finds_the_right_port_by_one_way_or_the_other() {
    let faults = Faults { lost: 0.02, nonsense: 0.03, misdirected: 0.01, ..Faults::default() };
    let mut walked = 0;
    for seed in 0..100 {
        let client = ibmad::Client::new(Faulty::new(small(), faults, seed), Options::default());
        let fabric = Scanner::from(client.unwrap()).walk_to("host9", Some(1)).unwrap();
        assert_eq!(fabric.find_port("host9").unwrap().peer().unwrap().to_string(), "leaf3 port 1");
        walked += u32::from(fabric.is_walked);
    }
    assert!((20..80).contains(&walked), "{walked}");
}

#[test]
fn a_mapped_name_is_resolved_by_its_guid() {
    let tap = Tap::new(small());
    let guid = |name| tap.simulator().fabric.find(name).unwrap().guid();
    let names = [(guid("host9"), "login"), (guid("host5"), "twice"), (Guid(7), "twice")];
    let mut scanner = tap.scanner().with_names(NameMap::from_iter(names));
    for (name, is_walked) in [("login", true), ("host9", true), ("twice", false)] {
        let fabric = scanner.walk_to(name, None).unwrap();
        assert!(fabric.find(name).is_ok() && fabric.is_walked == is_walked, "{name}");
    }
}

#[test]
fn a_description_may_end_in_a_space() {
    let mut simulator = small();
    simulator.enact(Incident::Describe(simulator.node("host9"), "login mlx5_1 "));
    assert!(mads_for_counters(&Tap::new(simulator), "login mlx5_1", None) < 40);
}

#[test]
fn a_name_from_the_factory_comes_with_its_guid_as_it_would_among_its_peers() {
    let mut simulator = small();
    let lid = simulator.lid("host9").to_string();
    for name in ["host9", "host5"] {
        simulator.enact(Incident::Describe(simulator.node(name), FACTORY_NAME));
    }
    let tap = Tap::new(simulator);
    assert!(mads_for_trace(&tap, "host2", &lid) < mads_for_discovery(&tap));
}

#[test]
fn a_walk_cannot_see_a_shared_lid_and_so_clears_nothing() {
    let mut simulator = small();
    let (port, lid) = (simulator.at("host12", 1), simulator.lid("host9"));
    simulator.set_lid(port, lid);
    let tap = Tap::new(simulator);
    let mut scanner = tap.scanner();
    assert_eq!(scanner.discover().unwrap().ports_by_lid(lid).len(), 2);

    let part = scanner.walk_to(&lid.to_string(), None).unwrap();
    assert_eq!((part.ports_by_lid(lid).len(), part.origin().max_hops), (1, Some(0)));
    let sweep = scanner.counters(&part).unwrap();
    tap.take_sent();
    let error = scanner.clear_counters(&part, &sweep, Clear::All).unwrap_err();
    assert!(error.to_string().starts_with("nothing was cleared"), "{error}");
    assert!(tap.take_sent().is_empty());
}

#[test]
fn what_a_walk_found_can_be_saved_and_is_not_taken_for_the_whole_fabric() {
    let tap = Tap::new(Simulator::new(Design::PODS.site().build()).unwrap());
    move_master(&tap, "gpu060 mlx5_0");
    let mut scanner = tap.scanner();
    let whole = scanner.discover().unwrap();
    let trace = scanner.walk_route("gpu030 mlx5_0", "gpu072 mlx5_0").unwrap().remove(0);
    let port = scanner.walk_to("leaf-g9-r0", Some(3)).unwrap();
    for part in [&port, trace.fabric(), &scanner.find_master().unwrap()] {
        assert!(part.is_walked);
        assert_eq!(&Fabric::from_bytes(part.to_json().unwrap().as_bytes()).unwrap(), part);
        let report = part.check(&Default::default());
        assert!(!report.has_faults(), "{report}");
        let diff = whole.diff(part);
        assert!(diff.changes().is_empty(), "{diff}");
    }
}

#[test]
fn a_peer_whose_lid_leads_to_another_port_is_not_given_that_port_s_errors() {
    for rate in ["4xHDR", "4xXDR"] {
        let mut simulator = Simulator::new(tree(3, 4, &[("host1", rate)])).unwrap();
        // The switch has taken the LID of a host, to which the tables still lead.
        let (leaf, lid) = (simulator.at("leaf3", 0), simulator.lid("host6"));
        simulator.set_counter(simulator.at("host6", 1), crate::Counter::SymbolErrors, 555);
        simulator.set_lid(leaf, lid).send_by("leaf1", "host6", 5).send_by("spine1", "host6", 2);
        simulator.send_by("leaf2", "host6", 2);
        let (tap, host9) = (Tap::new(simulator), small().lid("host9").to_string());
        assert!(mads_for_counters(&tap, &host9, Some(1)) > mads_for_discovery(&tap), "{rate}");
        assert!(mads_for_trace(&tap, "host2", &host9) > mads_for_discovery(&tap), "{rate}");
    }
}

#[test]
fn it_tells_which_other_ports_of_this_host_lead_to_another_subnet() {
    let mut simulator = small();
    let local = ibmad::Transport::local_port(&mut simulator).unwrap();
    let mut others = Vec::new();
    // All have the local port's prefix and master. Only the first is what has its LID here.
    let (own, lid) = (simulator.fabric.find_port("host9").unwrap().guid(), simulator.lid("host9"));
    for (device, guid, lid) in [("same", own, lid), ("taken", None, lid), ("free", None, Lid(999))]
    {
        let mut other = local.clone();
        other.gid = ibmad::wire::Gid::new(local.gid.prefix(), guid.unwrap_or(Guid(7)));
        (other.device, other.lid) = (device.into(), lid);
        others.push(other);
    }
    let client = ibmad::Client::new(simulator, Options::default()).unwrap().among(others);
    let mut scanner = Scanner::from(client);
    let part = scanner.walk_to("host5", None).unwrap();
    assert!(part.is_walked);
    assert_eq!(part.origin().other_subnets, ["taken port 1", "free port 1"]);
    assert_eq!(part.origin().other_subnets, scanner.discover().unwrap().origin().other_subnets);
}
