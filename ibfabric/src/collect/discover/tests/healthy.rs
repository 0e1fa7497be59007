use std::sync::{Arc, Mutex};

use ibmad::Client;
use ibmad::wire::{Attribute, Gid, Guid, Method, NodeInfo, PhysState, PortInfo};

use super::{discover, two_levels};
use crate::sim::Simulator;
use crate::testing::{FabricBuilder, Tap, demo, facts, random_fabric, scanner};
use crate::{CheckOptions, DiscoverOptions, Error, Fabric, Lid, Options, PortState, Scanner};

#[test]
fn discovering_the_simulator_of_a_random_fabric_returns_that_fabric() {
    for seed in 0..300 {
        let fabric = random_fabric(seed);
        for both_ends in [false, true] {
            let found = discover(&fabric, both_ends, |_| {});
            assert_eq!(facts(&found), facts(&fabric), "seed {seed}");
            assert_eq!((found.gaps(), found.retries()), (&[][..], &[][..]), "seed {seed}");
            assert_eq!(found.origin().port, fabric.origin().port, "seed {seed}");
            assert_eq!(found.origin().both_ends, both_ends, "seed {seed}");
        }
    }
}

#[test]
fn two_cas_back_to_back_need_no_switch_and_no_subnet_manager() {
    let mut builder = FabricBuilder::new();
    let (a, b) = (builder.ca("a", 2), builder.ca("b", 2));
    builder.cable((a, 2), (b, 1));
    builder.port_mut(a, 2).lid = Some(Lid(0));
    let fabric = builder.topology();
    let found = discover(&fabric, false, |_| {});
    assert_eq!(facts(&found), facts(&fabric));
    assert_eq!(found.local_port().unwrap().state(), Some(PortState::Init));
}

#[test]
fn a_loopback_plug_is_a_cable_from_a_port_to_itself() {
    let mut builder = two_levels(1, 1, 1);
    let leaf = builder.nth(1);
    builder.cable((leaf, 3), (leaf, 3));
    let fabric = builder.topology();
    for both_ends in [false, true] {
        assert_eq!(facts(&discover(&fabric, both_ends, |_| {})), facts(&fabric));
    }
}

#[test]
fn a_local_port_without_link_is_an_error_and_not_a_fabric_of_one() {
    let mut builder = FabricBuilder::new();
    let alone = builder.ca("alone", 1);
    let port = builder.draft(alone).port(1).unwrap().id();
    let error = scanner(Simulator::attached(builder.topology(), port)).discover().unwrap_err();
    assert!(matches!(error, Error::NoLink(_)), "{error}");
}

#[test]
fn other_ports_of_the_host_are_named_if_they_lead_to_other_subnets() {
    let fabric = demo();
    let guid = fabric.find("node20").unwrap().port(1).unwrap().guid().unwrap();
    let found = |options: DiscoverOptions| {
        let mut client = Client::new(Simulator::demo(), Options::default()).unwrap();
        let own = client.local_port().unwrap();
        let mut ports = vec![own.clone(); 5];
        // A second rail, a subnet that looks alike, one with another manager, and no cable.
        for (port, guid) in ports[1..].iter_mut().zip([guid, Guid(1), Guid(2), Guid(3)]) {
            port.gid = Gid::new(own.gid.prefix(), guid);
            port.device = format!("dev{}", guid.0 as u8);
        }
        ports[3].sm_lid = Lid(999);
        ports[4].phys_state = PhysState::Polling;
        Scanner::from(client.among(ports)).discover_with(&options).unwrap()
    };
    let whole = found(DiscoverOptions::default());
    assert_eq!(whole.origin().other_subnets, ["dev1 port 1", "dev2 port 1"]);
    assert_eq!(
        Fabric::from_bytes(whole.to_json().unwrap().as_bytes()).unwrap().origin(),
        whole.origin()
    );
    let report = whole.check(&CheckOptions::default()).to_string().replace('\n', " ");
    assert!(
        report.contains("Not read: other subnets, behind dev1 port 1 and dev2 port 1."),
        "{report}"
    );
    // A port that was not found may then be further out.
    assert_eq!(
        found(DiscoverOptions::default().max_hops(1)).origin().other_subnets,
        ["dev2 port 1"]
    );
}

#[test]
fn a_hop_limit_is_exact_and_no_gap() {
    let fabric = two_levels(2, 3, 2).topology();
    for (hops, nodes) in [(0, 1), (1, 2), (2, 5), (3, 7), (4, 11)] {
        for both_ends in [false, true] {
            let options = DiscoverOptions::default().max_hops(hops).both_ends(both_ends);
            let mut scanner = scanner(Simulator::new(fabric.clone()).unwrap());
            let found = scanner.discover_with(&options).unwrap();
            assert_eq!((found.nodes().len(), found.is_complete()), (nodes, true), "{hops} hops");
        }
    }
}

#[test]
fn it_only_reads_leaves_no_marks_and_probes_most_cables_once() {
    let tap = Tap::new(Simulator::new(two_levels(8, 16, 8).topology()).unwrap());
    let fabric = tap.scanner().discover().unwrap();
    let sent = tap.take_sent();
    assert!(
        sent.iter().all(|(_, mad)| mad.header().method() == Method::GET && mad.path().is_some())
    );
    assert_eq!(tap.simulator().marks(), 0);

    let probes = sent.iter().filter(|(_, mad)| mad.header().attribute() == NodeInfo::ID).count();
    let (cables, switches) = (fabric.links().count(), fabric.switches().count());
    assert!((cables..=cables + 2 * switches).contains(&probes), "{probes} for {cables} cables");
}

#[test]
fn extended_speeds_are_asked_for_only_of_a_port_that_has_withheld_them() {
    let flags_sent = |simulator| {
        let tap = Tap::new(simulator);
        assert_eq!(facts(&tap.scanner().discover().unwrap()), facts(&demo()));
        let (mut asked, mut flags) = (Vec::new(), 0);
        for (_, mad) in tap.take_sent() {
            let modifier = mad.header().modifier();
            let port = (mad.path(), modifier as u8);
            if modifier & PortInfo::EXTENDED_SPEEDS_MODIFIER != 0 {
                assert!(asked.contains(&port), "{mad:?} came first");
                flags += 1;
            } else if mad.header().attribute() == PortInfo::ID {
                asked.push(port);
            }
        }
        flags
    };
    let mut simulator = Simulator::new(demo()).unwrap();
    simulator.hide_speeds();
    assert_eq!(flags_sent(simulator), 2 * demo().links().count());
    assert_eq!(flags_sent(Simulator::new(demo()).unwrap()), 0);
}

#[test]
fn a_device_with_room_for_two_smps_loses_none_even_with_a_wide_window() {
    let lost = |buffers| {
        let mut simulator = Simulator::new(demo()).unwrap();
        simulator.limit_vl15(buffers);
        let options = Options::default().smp_window(64);
        let found = Scanner::simulate(simulator, options).unwrap().discover().unwrap();
        assert_eq!(facts(&found), facts(&demo()));
        // Probes can reach one switch by several cables at once, so only hosts have a sure bound.
        let to_host = |port| found.port(port).peer().is_some_and(|peer| !peer.node().is_switch());
        found.retries().iter().filter(|retries| to_host(retries.port)).count()
    };
    assert_eq!(lost(2), 0);
    assert_ne!(lost(1), 0);
}

#[test]
fn it_reports_progress_and_stops_when_cancelled() {
    let scanner = scanner(Simulator::demo());
    let (cancel, seen) = (scanner.cancel_handle(), Arc::new(Mutex::new(Vec::new())));
    let log = seen.clone();
    let mut scanner = scanner.on_progress(move |progress| {
        log.lock().unwrap().push(progress.done);
        if progress.done == 5 {
            cancel.cancel();
        }
    });
    assert!(scanner.discover().unwrap_err().is_cancelled());
    assert_eq!(*seen.lock().unwrap(), [1, 2, 3, 4, 5]);
}
